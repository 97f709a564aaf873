/* A batch of actions. */
#include "server/jobs/input_job.h"

#include "codec/format.h"
#include "server/scene/views.h"

struct input_job {
    struct job job;
    struct input input;
};

void input_init(struct input *input, struct job *job, struct input_options *options)
{
    input->input.task = (struct driver_task){
        .kind = DRIVER_ACT, .batch = options->batch, .lease_ms = options->lease_ms};
    options->batch = (struct batch){0};
    input->marks = options->marks;
    job->input = &input->input;
}

/* The key that has closed a window must still come up. */
static int find_window(struct job *job, struct error *err)
{
    return batch_only_releases(&job->input->task.batch) ? 1 : job_find_window(job, err);
}

static int place(struct job *job, struct error *err)
{
    struct scene *scene = job->jobs->scene;
    struct batch *batch = &job->input->task.batch;
    if (batch_only_releases(batch))
        return 0;
    struct view_geometry geometry;
    int status = views_locate(scene, job->shared, &job->params, &geometry, err);
    if (status < 0)
        return status;
    batch->window = job->shared->window;
    const struct source_status *screen = source_status(scene->source);
    struct rect corner = job->shared->place;
    struct batch_view view = {rect_moved(geometry.source, corner.x, corner.y),
                              geometry.width,
                              geometry.height,
                              {0, 0, screen->width, screen->height}};
    return batch_place(batch, &view, err);
}

int input_start(struct input *input, struct job *job, struct error *err)
{
    const struct batch *batch = &input->input.task.batch;
    int status = input_check_caller(job, err);
    if (status == 0)
        status = place(job, err);
    if (status == 0 && input->marks && batch->count) {
        char summary[MARK_MAX_BYTES + 1];
        batch_summarize(batch, summary, sizeof summary);
        status = feeds_mark(job->jobs->feeds, clock_now_us(), summary, err);
    }
    if (status < 0)
        return status;
    input_queue_start(job);
    return 1;
}

static int act(struct job *job, struct error *err)
{
    struct input_job *own = (struct input_job *)job;
    json_t *json = json_pack("{sI sI}", "actions", (json_int_t)job->input->task.batch.count, "seq",
                             (json_int_t)job->shared->surface.seq);
    int status = job_give_json(job, json, err);
    return status < 0 ? status : input_start(&own->input, job, err);
}

struct job *input_job_new(const struct view_params *view, struct input_options *options)
{
    static const struct step steps[] = {{input_queue_await_turn, NULL},
                                        {find_window, NULL},
                                        {act, NULL},
                                        {job_await_worker, NULL},
                                        {0}};
    static const struct job_kind kind = {.steps = steps};
    struct input_job *own = job_new(&kind, sizeof *own);
    if (!own)
        return NULL;
    own->job.params = *view;
    own->job.params.shape.cursor = false;
    input_init(&own->input, &own->job, options);
    return &own->job;
}
