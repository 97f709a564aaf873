/* The view's colours: counted, or as a picture of their classes. */
#include "lib/analysis.h"
#include "server/api/report.h"
#include "server/jobs/look.h"

struct colours_job {
    struct look look;
    struct segment_limits limits;
};

static int answer_histogram(struct look *look, struct error *err)
{
    struct engine *engine = look->job.room->scene->engine;
    struct histogram histogram;
    int status = engine->ops->histogram(engine, &look->view->view.picture,
                                        ((struct colours_job *)look)->limits, &histogram, err);
    return status < 0 ? status : job_give_json(&look->job, report_histogram(&histogram), err);
}

static int answer_segments(struct look *look, struct error *err)
{
    struct bytes png = {0};
    int status = analysis_segments_png(look->job.room->scene->engine, &look->view->view.picture,
                                       ((struct colours_job *)look)->limits, &png, err);
    return job_give_png(&look->job, status, &png, err);
}

static struct job *colours_job_new(const struct look_kind *kind, const struct look_terms *look,
                                   struct segment_limits limits)
{
    struct colours_job *colours = look_new(kind, sizeof *colours, look);
    if (!colours)
        return NULL;
    colours->look.makes_file = kind->answer == answer_segments;
    colours->limits = limits;
    return &colours->look.job;
}

struct job *histogram_job_new(const struct look_terms *look, struct segment_limits limits)
{
    static const struct look_kind kind = {.answer = answer_histogram};
    return colours_job_new(&kind, look, limits);
}

struct job *segments_job_new(const struct look_terms *look, struct segment_limits limits)
{
    static const struct look_kind kind = {.answer = answer_segments};
    return colours_job_new(&kind, look, limits);
}
