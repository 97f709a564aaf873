/* The view's colours: counted, or as a picture of their classes. */
#include "lib/analysis.h"
#include "server/api/report.h"
#include "server/jobs/view_job.h"

struct colours_job {
    struct view_job view_job;
    struct segment_limits limits;
};

static int answer(struct view_job *view_job, struct error *err)
{
    struct engine *engine = view_job->job.jobs->scene->engine;
    const struct pixels *picture = &view_job->view->view.picture;
    struct segment_limits limits = ((struct colours_job *)view_job)->limits;
    if (view_job->makes_file) {
        struct bytes png = {0};
        int status = analysis_segments_png(engine, picture, limits, &png, err);
        return job_give_png(&view_job->job, status, &png, err);
    }
    struct histogram histogram;
    int status = engine->ops->histogram(engine, picture, limits, &histogram, err);
    return status < 0 ? status : job_give_json(&view_job->job, report_histogram(&histogram), err);
}

struct job *colours_job_new(const struct picture_request *request, struct segment_limits limits,
                            bool as_picture)
{
    static const struct view_job_ops kind = {.answer = answer};
    struct colours_job *colours = view_job_new(&kind, sizeof *colours, request);
    if (!colours)
        return NULL;
    colours->view_job.makes_file = as_picture;
    colours->limits = limits;
    return &colours->view_job.job;
}
