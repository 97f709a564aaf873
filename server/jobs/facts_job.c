/* Where a view lies on the screen, and its size. */
#include "server/jobs/look.h"

static int answer(struct look *look, struct error *err)
{
    (void)look;
    (void)err;
    return 1;
}

struct job *facts_job_new(const struct view_params *view)
{
    static const struct look_kind kind = {.answer = answer};
    return look_new(&kind, sizeof(struct look), &(struct look_terms){.view = *view});
}
