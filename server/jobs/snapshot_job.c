/* The view as a PNG or JPEG: as it is, after a wait, or once it has answered a batch of actions. */
#include <xkbcommon/xkbcommon-keysyms.h>

#include "server/jobs/view_job.h"
#include "server/scene/view_files.h"

struct snapshot_job {
    struct view_job view_job;
    enum file_format format;
    int quality;
};

static int snapshot_answer(struct view_job *view_job, struct error *err)
{
    const struct snapshot_job *snapshot = (struct snapshot_job *)view_job;
    const struct jobs *jobs = view_job->job.jobs;
    if (snapshot->format == FILE_PNG)
        png_prefetch_grant(view_job->view);
    struct file_request wanted = {snapshot->format, snapshot->quality, jobs->pool,
                                  .now = wait_is_asked(&view_job->wait.options)};
    return view_file_get(jobs->scene, view_job->view, &wanted, &view_job->job.answer.file, err);
}

static void snapshot_init(struct snapshot_job *snapshot, enum file_format format, int quality)
{
    snapshot->view_job.makes_file = true;
    snapshot->view_job.needs_worker = format != FILE_PNG;
    snapshot->format = format;
    snapshot->quality = format == FILE_JPEG ? quality : 0;
}

struct job *snapshot_job_new(const struct picture_request *request, enum file_format format,
                             int quality)
{
    static const struct view_job_ops kind = {.answer = snapshot_answer};
    struct snapshot_job *snapshot = view_job_new(&kind, sizeof *snapshot, request);
    if (!snapshot)
        return NULL;
    snapshot_init(snapshot, format, quality);
    return &snapshot->view_job.job;
}

struct reaction_job {
    struct snapshot_job snapshot;
    struct queued_input input;
    int64_t watched_us; /* when it began to watch the programs, before its actions */
    bool knows_programs;
};

/* Which programs are busy anyway can be told only before the actions. */
static void watch_programs(struct reaction_job *own)
{
    struct job *job = &own->snapshot.view_job.job;
    struct scene *scene = job->jobs->scene;
    if (!own->watched_us)
        own->watched_us = scene->scheduler->now_us;
    own->knows_programs = idle_find_restless(scene, own->watched_us);
    if (!own->knows_programs)
        return;
    job_ask_for_pixels(job); /* what was drawn meanwhile is no answer */
    scheduler_wake_now(scene->scheduler);
}

static bool ends_in_typing(const struct batch *batch)
{
    const struct action *last = batch->count ? &batch->actions[batch->count - 1] : NULL;
    return last && last->kind == ACTION_TYPE && last->text_length &&
           last->text[last->text_length - 1] != XKB_KEY_Return;
}

static int act(struct view_job *view_job, struct error *err)
{
    struct reaction_job *own = (struct reaction_job *)view_job;
    if (view_job->job.input && view_job->wait.options.idle && !own->knows_programs) {
        watch_programs(own);
        return 0;
    }
    view_job->wait.idle.follows_actions = view_job->job.input;
    view_job->wait.follows_typing = ends_in_typing(&own->input.task.batch);
    /* What is drawn before its target is ready is no answer to a click, but it is to a wait. */
    const struct batch *batch = &own->input.task.batch;
    int status = batch->count && batch->actions[0].kind != ACTION_WAIT
                     ? input_queue_prepare(&view_job->job, err)
                     : 1;
    if (status <= 0)
        return status;
    status = wait_expect_reaction(view_job->job.jobs->scene, &view_job->wait, err);
    return status < 0 ? status : 1;
}

static void start_waiting(struct job *job)
{
    wait_count_from(&((struct view_job *)job)->wait, clock_now_us());
}

struct job *reaction_job_new(const struct picture_request *request, struct input_options *options,
                             enum file_format format, int quality)
{
    static const struct view_job_ops kind = {.prepare = act, .answer = snapshot_answer};
    struct reaction_job *own = view_job_new(&kind, sizeof *own, request);
    if (!own)
        return NULL;
    struct job *job = &own->snapshot.view_job.job;
    snapshot_init(&own->snapshot, format, quality);
    if (options)
        input_set_batch(job, &own->input, options);
    own->input.after = start_waiting;
    return job;
}
