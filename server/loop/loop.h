/* The capture loop: one thread that owns the source and the engine, and does all the work on them.
 * Other threads hand it jobs, and never wait for it. */
#pragma once

#include "server/jobs/job.h"
#include "server/resources/caller.h"
#include "server/resources/stats.h"
#include "server/settings/settings.h"

struct loop;

/* Opens the engine and the source, takes a first picture if there is one, and starts the thread.
 * That ends once `stop_fd` is readable, or if the engine fails for good.
 * FAULT_INVALID means that a setting is at fault. The settings must outlive the loop. */
int loop_start(struct loop **out, const struct settings *settings, int stop_fd, struct error *err);

/* Waits for the thread's end, after which no caller will be put to sleep. Returns the error that
 * ended it, if one did. */
int loop_join(struct loop *loop, struct error *err);

/* After the join: whether every caller is awake and every worker idle. If not, slow work is still
 * going on, which cannot be interrupted: exit, and free nothing. */
bool loop_ended_whole(const struct loop *loop);

/* After the join, once every job has been freed. */
void loop_free(struct loop *loop);

struct stats *loop_stats(struct loop *loop);
struct budget *loop_budget(struct loop *loop);

/* Says that somebody is interested, which keeps the loop at its full rate for a while. */
void loop_touch(struct loop *loop);

/* Puts the caller to sleep until the job has its answer. It refuses at once, with no sleep, past
 * --max-clients (FAULT_BUSY) and after the end (FAULT_CANCELLED). The job stays the caller's to
 * free. */
int loop_submit(struct loop *loop, struct job *job, struct caller caller, struct error *err);
