#include "server/jobs/errands.h"

#include "server/jobs/kind.h"

/* A distant client's absence takes a round trip to show, so it is asked for ahead of its turn. */
#define PRESENCE_INTERVAL_US (50 * US_PER_MS)

int errands_open(struct errands *errands, const struct source *source, const char *display,
                 int wake_fd, struct error *err)
{
    int status = driver_start(&errands->driver, source, display, wake_fd, err);
    if (status != FAULT_UNSUPPORTED)
        return status;
    errands->absence = *err;
    return 0;
}

void errands_close(struct errands *errands)
{
    driver_stop(errands->driver);
    errands->driver = NULL;
    errands_collect(errands);
}

int errands_join(struct errands *errands, struct job *job, struct error *err)
{
    if (!errands->driver)
        return error_set(err, FAULT_UNSUPPORTED, "%s", errands->absence.text);
    struct job **link = &errands->line;
    int count = 0;
    for (; *link; link = &(*link)->errand->next)
        count++;
    if (count == ERRANDS_MAX)
        return error_set(err, FAULT_BUSY,
                         "%d requests are waiting for the mouse and keyboard: try again later",
                         ERRANDS_MAX);
    *link = job;
    return 0;
}

void errands_leave(struct errands *errands, struct job *job)
{
    struct job **link = &errands->line;
    while (*link && *link != job)
        link = &(*link)->errand->next;
    if (!*link)
        return;
    *link = job->errand->next;
    if (errands->line)
        scheduler_wake_now(job->room->scene->scheduler);
}

void errands_collect(struct errands *errands)
{
    struct job *job = errands->line;
    if (!job || !job->errand->task.done)
        return;
    struct errand *errand = job->errand;
    errands_leave(errands, job);
    job->with_worker = false;
    job->answer.status = errand->task.status;
    job->answer.error = errand->task.error;
    job->answer.progress = errand->task.progress;
    if (errand->task.status < 0 || !errand->after)
        return;
    job->fresh_us = clock_now_us();
    errand->after(job);
}

int errand_check_caller(struct job *job, struct error *err)
{
    /* A page that is closing sends its releases, and does not wait for the reply. */
    if (batch_only_releases(&job->errand->task.batch) || !job->caller.has_left(job->caller.context))
        return 0;
    return error_set(err, FAULT_CANCELLED, "the client closed its connection");
}

int errand_await_turn(struct job *job, struct error *err)
{
    struct errand *errand = job->errand;
    struct scheduler *scheduler = job->room->scene->scheduler;
    if (!errand)
        return 1;
    if (job->room->errands.line == job) {
        if (errand->next_check_us)
            job->fresh_us = scheduler->now_us;
        return errand_check_caller(job, err) < 0 ? FAULT_CANCELLED : 1;
    }
    bool is_due = scheduler->now_us >= errand->next_check_us;
    /* On the same tick for all, so that a long queue wakes the loop only once. */
    errand->next_check_us = (scheduler->now_us / PRESENCE_INTERVAL_US + 1) * PRESENCE_INTERVAL_US;
    scheduler_wake_at(scheduler, errand->next_check_us);
    return is_due ? errand_check_caller(job, err) : 0;
}

void errand_start(struct job *job)
{
    job->with_worker = true;
    driver_submit(job->room->errands.driver, &job->errand->task);
}
