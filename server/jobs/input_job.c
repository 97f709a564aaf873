/* A batch of actions. It asks the display for no frame, and waits for none. */
#include "server/jobs/jobs.h"

struct input_job {
    struct job job;
    struct queued_input input;
    bool has_hurried;
};

/* The key that has closed a window must still come up. */
static int find_window(struct job *job, struct error *err)
{
    return batch_only_releases(&job->input->task.batch) ? 1 : job_find_window(job, err);
}

static int place(struct job *job, struct error *err)
{
    int status = input_place_batch(job, err);
    return status < 0 ? status : 1;
}

static bool only_moves(const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->actions[i].kind != ACTION_MOVE)
            return false;
    }
    return true;
}

/* A wait after the reply's `seq` must not take earlier drawing for the answer to the actions, so
 * damage that has been reported by now is read first. Moves come too often for that. */
static int read_reported_damage(struct job *job, struct error *err)
{
    (void)err;
    struct input_job *own = (struct input_job *)job;
    if (own->has_hurried || only_moves(&own->input.task.batch))
        return 1;
    own->has_hurried = surfaces_hurry(job->jobs->scene, job->shared);
    if (own->has_hurried)
        scheduler_wake_now(job->jobs->scene->scheduler);
    return !own->has_hurried;
}

static int start(struct job *job, struct error *err)
{
    /* A window that has not been grabbed has no number yet, and any earlier one does as well. */
    uint64_t seq = job->shared->surface.seq;
    json_t *json = json_pack("{sI sI}", "actions", (json_int_t)job->input->task.batch.count, "seq",
                             (json_int_t)(seq ? seq : job->jobs->scene->root->surface.seq));
    int status = job_give_json(job, json, err);
    return status < 0 ? status : input_queue_start(job, err);
}

struct job *input_job_new(const struct view_params *view, struct input_options *options)
{
    static const struct step steps[] = {{input_queue_await_turn},
                                        {find_window},
                                        {place},
                                        {read_reported_damage},
                                        {start},
                                        {job_await_worker},
                                        {0}};
    static const struct job_kind kind = {.steps = steps};
    struct input_job *own = job_new(&kind, sizeof *own);
    if (!own)
        return NULL;
    own->job.params = *view;
    input_set_batch(&own->job, &own->input, options);
    return &own->job;
}
