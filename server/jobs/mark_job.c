/* A client's label on the present moment: a mark, an event, or both. It comes after a fresh grab,
 * and so after all that was drawn before it was asked for. */
#include <string.h>

#include "server/jobs/jobs.h"

struct mark_job {
    struct job job;
    const char *event; /* it follows the text; either may be empty */
    char text[];
};

static int publish(struct job *job, struct error *err)
{
    const struct mark_job *mark = (struct mark_job *)job;
    struct feeds *feeds = job->jobs->feeds;
    timeline_catch_up(feeds);
    timeline_forget_pictures(feeds);
    int64_t time_us = job->answer.facts.time_us = clock_now_us();
    int status = mark->text[0] ? feeds_mark(feeds, time_us, mark->text, err) : 0;
    if (status == 0 && mark->event[0])
        status = timeline_add_event_text(feeds, time_us, mark->event, err);
    return status < 0 ? status : 1;
}

struct job *event_job_new(const char *event, const char *text)
{
    static const struct step steps[] = {{publish}, {0}};
    static const struct job_kind kind = {steps, .needs_pixels = true};
    size_t text_size = strlen(text) + 1, event_size = strlen(event) + 1;
    struct mark_job *mark = job_new(&kind, sizeof *mark + text_size + event_size);
    if (!mark)
        return NULL;
    mark->event = memcpy(mempcpy(mark->text, text, text_size), event, event_size);
    return &mark->job;
}

struct job *mark_job_new(const char *text)
{
    return event_job_new("", text);
}
