/* A label on the present moment. It comes after a fresh grab, and so after all
 * that was drawn before it was asked for. */
#include <string.h>

#include "server/jobs/jobs.h"

struct mark_job {
    struct job job;
    char text[];
};

static int publish(struct job *job, struct error *err)
{
    int64_t time_us = job->answer.facts.time_us = clock_now_us();
    int status = feeds_mark(job->jobs->feeds, time_us, ((struct mark_job *)job)->text, err);
    return status < 0 ? status : 1;
}

struct job *mark_job_new(const char *text)
{
    static const struct step steps[] = {{publish}, {0}};
    static const struct job_kind kind = {steps, .needs_pixels = true};
    size_t size = strlen(text) + 1;
    struct mark_job *mark = job_new(&kind, sizeof *mark + size);
    if (!mark)
        return NULL;
    memcpy(mark->text, text, size);
    return &mark->job;
}
