/* Follows a job that has a step record: takes the pictures before and after it, and puts the step
 * on the timeline. For a job that has none, these do nothing. */
#pragma once

#include "server/jobs/jobs.h"

/* Just before the first of its actions. Returns the time, which is also that of its mark. */
int64_t tracing_begin_batch(struct job *job);

/* After each `struct step` that it has completed. */
void tracing_follow(struct job *job);

/* After one that is to be called again. */
void tracing_await(struct job *job);

/* At its end, while it still holds its surface. `error` goes with a status below 0. */
void tracing_finish(struct job *job, int status, const struct error *error);

/* Before the streams end: the steps that are still running end with that reason. */
void tracing_cancel(struct jobs *jobs, const struct error *reason);
