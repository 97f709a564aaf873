/* Where a view lies on the screen, and its size. */
#include "server/jobs/view_job.h"

static int answer(struct view_job *view_job, struct error *err)
{
    (void)view_job;
    (void)err;
    return 1;
}

struct job *facts_job_new(const struct view_params *view)
{
    static const struct view_job_ops kind = {.answer = answer};
    return view_job_new(&kind, sizeof(struct view_job), &(struct picture_request){.view = *view});
}
