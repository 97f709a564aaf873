#include "codec/cpu/workers.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/pages.h"
#include "base/portable.h"
#include "base/thread.h"

#define MAX_THREADS 32
#define PIXELS_PER_THREAD 400000 /* about 0.1 ms of work, which is what waking a thread costs */
#define SPIN_US 40               /* bridges the gap between the passes over one picture */

/* Each has neighbouring jobs, so it can fetch ahead, and meets its own data in the next pass. */
struct worker {
    _Alignas(CACHE_LINE_BYTES) atomic_int next_job;
    int end_job;
    struct workers *team;
    pthread_t thread;
    void *scratch;
    size_t scratch_bytes;
};

struct workers {
    int limit, started; /* both count the calling thread, which is worker 0 */
    struct worker each[MAX_THREADS];

    /* These change under the lock. The atomic ones are also watched without it. */
    pthread_mutex_t lock;
    pthread_cond_t work_given, work_done;
    const struct parallel_jobs *jobs; /* NULL once no further helper may join */
    atomic_int round;
    atomic_int helping;
    bool stopping;
};

/* The container's CPU quota in whole cores, if it has one. */
static int quota_cores(void)
{
    char line[64] = "";
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return MAX_THREADS;
    bool has_line = fgets(line, sizeof line, file);
    fclose(file);
    char *rest;
    long quota = strtol(line, &rest, 10);
    long period = strtol(rest, NULL, 10);
    return has_line && quota > 0 && period > 0 ? (int)((quota + period - 1) / period) : MAX_THREADS;
}

static int usable_cores(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed))
        return 1;
    return min_int(CPU_COUNT(&allowed), quota_cores());
}

int workers_new(struct workers **out, int threads, struct error *err)
{
    struct workers *workers = pages_allocate(sizeof *workers, false);
    if (!workers)
        return error_no_memory(err);
    workers->limit = min_int(threads > 0 ? threads : usable_cores(), MAX_THREADS);
    workers->started = 1;
    pthread_mutex_init(&workers->lock, NULL);
    pthread_cond_init(&workers->work_given, NULL);
    pthread_cond_init(&workers->work_done, NULL);
    *out = workers;
    return 0;
}

void workers_free_scratch(struct workers *workers)
{
    for (int i = 0; i < workers->limit; i++) {
        free(workers->each[i].scratch);
        workers->each[i].scratch = NULL;
        workers->each[i].scratch_bytes = 0;
    }
}

void workers_free(struct workers *workers)
{
    if (!workers)
        return;
    pthread_mutex_lock(&workers->lock);
    workers->stopping = true;
    workers->round++;
    pthread_cond_broadcast(&workers->work_given);
    pthread_mutex_unlock(&workers->lock);
    for (int i = 1; i < workers->started; i++)
        pthread_join(workers->each[i].thread, NULL);
    workers_free_scratch(workers);
    pthread_cond_destroy(&workers->work_done);
    pthread_cond_destroy(&workers->work_given);
    pthread_mutex_destroy(&workers->lock);
    pages_free(workers, sizeof *workers);
}

int workers_threads_for(const struct workers *workers, int64_t pixels)
{
    return clamp_int((int)(pixels / PIXELS_PER_THREAD), 1, workers->limit);
}

/* Its own, and then those that the others have left. */
static void take_jobs(struct workers *workers, const struct parallel_jobs *jobs,
                      struct worker *self)
{
    for (int i = 0; i < jobs->threads; i++) {
        struct worker *owner = &workers->each[(self - workers->each + i) % jobs->threads];
        for (int job; (job = owner->next_job++) < owner->end_job;)
            jobs->run(jobs->context, job, self->scratch);
    }
}

static void *help(void *argument)
{
    struct worker *self = argument;
    struct workers *team = self->team;
    for (int seen = 0;;) {
        for (int64_t until = clock_now_us() + SPIN_US;
             team->round == seen && clock_now_us() < until;)
            continue;
        pthread_mutex_lock(&team->lock);
        while (team->round == seen)
            pthread_cond_wait(&team->work_given, &team->lock);
        seen = team->round;
        bool stopping = team->stopping;
        const struct parallel_jobs *jobs = team->jobs;
        bool joins = jobs && self - team->each < jobs->threads;
        team->helping += joins;
        pthread_mutex_unlock(&team->lock);
        if (stopping)
            return NULL;
        if (!joins)
            continue;
        take_jobs(team, jobs, self);
        pthread_mutex_lock(&team->lock);
        if (--team->helping == 0)
            pthread_cond_signal(&team->work_done);
        pthread_mutex_unlock(&team->lock);
    }
}

/* If the system refuses a thread, the others do its share. */
static void start_threads(struct workers *workers, int threads)
{
    sigset_t before = signals_block();
    for (; workers->started < threads; workers->started++) {
        struct worker *worker = &workers->each[workers->started];
        worker->team = workers;
        if (pthread_create(&worker->thread, NULL, help, worker))
            break;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void share_jobs(struct workers *workers, const struct parallel_jobs *jobs)
{
    if (workers->started < jobs->threads)
        start_threads(workers, jobs->threads);
    pthread_mutex_lock(&workers->lock);
    workers->jobs = jobs;
    workers->round++;
    pthread_mutex_unlock(&workers->lock);
    pthread_cond_broadcast(&workers->work_given);

    take_jobs(workers, jobs, workers->each);

    for (int64_t until = clock_now_us() + SPIN_US; workers->helping && clock_now_us() < until;)
        continue;
    pthread_mutex_lock(&workers->lock);
    workers->jobs = NULL;
    while (workers->helping)
        pthread_cond_wait(&workers->work_done, &workers->lock);
    pthread_mutex_unlock(&workers->lock);
}

int workers_run(struct workers *workers, const struct parallel_jobs *jobs, struct error *err)
{
    for (int i = 0; i < jobs->threads; i++) {
        struct worker *worker = &workers->each[i];
        worker->next_job = jobs->count * i / jobs->threads;
        worker->end_job = jobs->count * (i + 1) / jobs->threads;
        if (worker->scratch_bytes >= jobs->scratch_bytes)
            continue;
        void *larger;
        if (posix_memalign(&larger, 64, jobs->scratch_bytes))
            return error_no_memory(err);
        free(worker->scratch);
        worker->scratch = larger;
        worker->scratch_bytes = jobs->scratch_bytes;
    }
    if (jobs->threads > 1)
        share_jobs(workers, jobs);
    else
        take_jobs(workers, jobs, workers->each);
    return 0;
}
