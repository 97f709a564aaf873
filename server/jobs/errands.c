#include "server/jobs/errands.h"

#include <errno.h>

#include "server/jobs/kind.h"

/* A client that gives up after so long may well send its actions again. */
#define GIVING_UP_US US_PER_S

int errands_open(struct errands *errands, const struct source *source, const char *display,
                 int doorbell, struct error *err)
{
    int status = driver_start(&errands->driver, source, display, doorbell, err);
    if (status != -ENOTSUP)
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
        return error_set(err, -ENOTSUP, "%s", errands->absence.text);
    struct job **link = &errands->line;
    int count = 0;
    for (; *link; link = &(*link)->errand->next)
        count++;
    if (count == ERRANDS_MAX)
        return error_set(err, -EBUSY,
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
        agenda_wake_now(job->room->scene->agenda);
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
    if (errand->task.status < 0 || !errand->after)
        return;
    job->fresh_us = clock_now_us();
    errand->after(job);
}

int errand_await_turn(struct job *job, struct error *err)
{
    struct errand *errand = job->errand;
    int64_t now_us = job->room->scene->agenda->now_us;
    if (!errand)
        return 1;
    if (job->room->errands.line != job) {
        errand->had_to_queue = true;
        return 0;
    }
    if (!errand->had_to_queue)
        return 1;
    errand->had_to_queue = false;
    if (now_us > job->submitted_us + GIVING_UP_US && job->caller.has_left(job->caller.context))
        return error_set(err, -ECANCELED, "the client closed its connection");
    job->fresh_us = now_us;
    return 1;
}

void errand_start(struct job *job)
{
    job->with_worker = true;
    driver_submit(job->room->errands.driver, &job->errand->task);
}
