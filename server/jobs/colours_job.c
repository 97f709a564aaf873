/* The view's colours: counted, or as a picture of their classes. */
#include "lib/analysis.h"
#include "server/api/report.h"
#include "server/jobs/view_job.h"

struct colours_job {
    struct view_job view_job;
    struct segment_limits limits;
};

static int answer_histogram(struct view_job *view_job, struct error *err)
{
    struct engine *engine = view_job->job.jobs->scene->engine;
    struct histogram histogram;
    int status = engine->ops->histogram(engine, &view_job->view->view.picture,
                                        ((struct colours_job *)view_job)->limits, &histogram, err);
    return status < 0 ? status : job_give_json(&view_job->job, report_histogram(&histogram), err);
}

static int answer_segments(struct view_job *view_job, struct error *err)
{
    struct bytes png = {0};
    int status =
        analysis_segments_png(view_job->job.jobs->scene->engine, &view_job->view->view.picture,
                              ((struct colours_job *)view_job)->limits, &png, err);
    return job_give_png(&view_job->job, status, &png, err);
}

static struct job *colours_job_new(const struct view_job_ops *kind,
                                   const struct picture_request *view_job,
                                   struct segment_limits limits)
{
    struct colours_job *colours = view_job_new(kind, sizeof *colours, view_job);
    if (!colours)
        return NULL;
    colours->view_job.makes_file = kind->answer == answer_segments;
    colours->limits = limits;
    return &colours->view_job.job;
}

struct job *histogram_job_new(const struct picture_request *view_job, struct segment_limits limits)
{
    static const struct view_job_ops kind = {.answer = answer_histogram};
    return colours_job_new(&kind, view_job, limits);
}

struct job *segments_job_new(const struct picture_request *view_job, struct segment_limits limits)
{
    static const struct view_job_ops kind = {.answer = answer_segments};
    return colours_job_new(&kind, view_job, limits);
}
