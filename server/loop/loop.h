/* The capture loop: one thread that owns the source and the engine, and does all the work on them.
 * Other threads hand it jobs, and never wait for it. */
#pragma once

#include <semaphore.h>

#include "server/jobs/job.h"
#include "server/resources/caller.h"
#include "server/resources/notices.h"
#include "server/resources/stats.h"
#include "server/settings/settings.h"

struct loop;

/* Opens the engine and the source, takes a first picture if there is one, and starts the thread.
 * That ends once the eventfd `stop_fd` is signalled. After a fatal error, it signals that itself.
 * FAULT_INVALID means that a setting is at fault. The settings must outlive the loop. */
int loop_start(struct loop **out, const struct settings *settings, int stop_fd, struct error *err);

/* Waits for the thread's end, after which no caller will be put to sleep. Returns the error that
 * ended it, if one did. */
int loop_join(struct loop *loop, struct error *err);

/* After the join: whether a worker is still in a long task, whose caller may still be asleep. That
 * cannot be interrupted, so wait for it before freeing anything, or exit. */
bool loop_is_busy(const struct loop *loop);
void loop_wait_for_workers(struct loop *loop);

/* After the join, once every job has been freed. */
void loop_free(struct loop *loop);

struct stats *loop_stats(struct loop *loop);
struct budget *loop_budget(struct loop *loop);
struct notices *loop_notices(struct loop *loop);

/* Adds 1 or -1 to the listeners of the notices, and wakes the loop. */
void loop_count_listener(struct loop *loop, int change);

/* Programs get no input while a person holds control. NULL is nobody. */
void loop_set_holder(struct loop *loop, const struct holder *holder);

/* Says that somebody is interested, which keeps the loop at its full rate for a while. */
void loop_touch(struct loop *loop);

/* Puts the caller to sleep until the job has its answer. It refuses at once, with no sleep, past
 * --max-clients (FAULT_BUSY) and after the end (FAULT_CANCELLED). The job stays the caller's to
 * free. */
int loop_submit(struct loop *loop, struct job *job, struct caller caller, struct error *err);

/* A caller with a thread of its own to block. It has left once `cancel_fd` is readable, which may
 * be -1. */
struct waiter {
    sem_t woken;
    int cancel_fd;
};

void waiter_init(struct waiter *waiter, int cancel_fd);
/* For when a read of its stream has put it to sleep. */
void waiter_wait(struct waiter *waiter);

/* Submits the job and waits. The answer, which may be a refusal, is borrowed from the job. */
const struct answer *loop_run_job(struct loop *loop, struct job *job, struct waiter *waiter);
