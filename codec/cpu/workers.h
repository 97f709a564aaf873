/* Spreads numbered jobs over threads. The calling thread works too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct workers;

/* `scratch` is the running thread's own memory, aligned to a cache line. */
typedef void job_function(void *context, int job, void *scratch);

struct parallel_jobs {
    job_function *run;
    void *context;
    int count;
    size_t scratch_bytes;
    int threads; /* at most this many, from workers_threads_for */
};

/* `threads` is 0 for as many as the process may use. They start when they are first needed. */
int workers_new(struct workers **out, int threads, struct error *err);
void workers_free(struct workers *workers);
/* The next run allocates it again. */
void workers_free_scratch(struct workers *workers);

/* How many threads pay for themselves on so many pixels: one, for a small change. */
int workers_threads_for(const struct workers *workers, int64_t pixels);

/* Returns when all jobs are done. A thread mostly takes them in order, and a lone one always. */
int workers_run(struct workers *workers, const struct parallel_jobs *jobs, struct error *err);
