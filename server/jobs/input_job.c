/* A batch of actions. Unless a target needs one, it asks the display for no frame, and waits for
 * none. */
#include "server/jobs/jobs.h"
#include "server/scene/wait.h"

struct input_job {
    struct job job;
    struct queued_input input;
    int64_t next_search_us; /* for a window of the view's title */
    bool has_hurried;
};

/* A first action that waits for its target waits for the view's window too. */
static int find_window(struct job *job, struct error *err)
{
    struct input_job *own = (struct input_job *)job;
    struct scene *scene = job->jobs->scene;
    const struct batch *batch = &job->input->task.batch;
    if (batch_only_releases(batch)) /* the key that has closed a window must still come up */
        return 1;
    if (!scheduler_is_due(scene->scheduler, own->next_search_us))
        return 0;
    int status = job_find_window(job, err);
    if (status != FAULT_NO_WINDOW || !job->params.title[0] || !batch->count ||
        !batch->actions[0].target_count || batch->actions[0].awaits_absence)
        return status;
    if (job_check_caller(job, err) < 0)
        return FAULT_CANCELLED;
    if (input_queue_check_pause(job, err) < 0)
        return FAULT_PAUSED;
    struct wait_options wait = {.timeout_ms = batch->actions[0].timeout_ms,
                                .on_timeout = ON_TIMEOUT_FAIL};
    return wait_for_window(scene, &wait, job->submitted_us, &own->next_search_us, err);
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
 * damage that has been reported by now is read first. Moves come too often for that, and a person
 * gets no `seq`. */
static int read_reported_damage(struct job *job, struct error *err)
{
    (void)err;
    struct input_job *own = (struct input_job *)job;
    struct scene *scene = job->jobs->scene;
    if (own->has_hurried || job->caller.is_person)
        return 1;
    own->has_hurried = !only_moves(&own->input.task.batch) && surfaces_hurry(scene, job->shared);
    if (job->record && timeline_is_recorded(job->jobs->feeds)) /* for its step's `before` */
        own->has_hurried |= surfaces_hurry(scene, scene->root);
    if (own->has_hurried)
        scheduler_wake_now(scene->scheduler);
    return !own->has_hurried;
}

static int note_seq(struct job *job, struct error *err)
{
    /* A window that has not been grabbed has no number yet, and any earlier one does as well. */
    uint64_t seq = job->shared->surface.seq;
    json_t *json = json_pack("{sI sI}", "actions", (json_int_t)job->input->task.batch.count, "seq",
                             (json_int_t)(seq ? seq : job->jobs->scene->root->surface.seq));
    return job_give_json(job, json, err);
}

static int note_launch(struct job *job, struct error *err)
{
    (void)err;
    if (job->answer.progress.launched)
        json_object_set_new(job->answer.json, "pid", json_integer(job->answer.progress.launched));
    return 1;
}

struct job *input_job_new(const struct view_params *view, struct input_options *options)
{
    static const struct step steps[] = {{input_queue_await_turn},
                                        {find_window},
                                        {input_queue_prepare, input_queue_has_target},
                                        {read_reported_damage},
                                        {note_seq},
                                        {input_queue_perform, input_queue_has_target},
                                        {note_launch},
                                        {0}};
    static const struct job_kind kind = {.steps = steps};
    struct input_job *own = job_new(&kind, sizeof *own);
    if (!own)
        return NULL;
    own->job.params = *view;
    input_set_batch(&own->job, &own->input, options);
    return &own->job;
}
