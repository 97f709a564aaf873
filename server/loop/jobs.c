#include "server/loop/jobs.h"

#include <errno.h>

#include "codec/files/picture_files.h"
#include "server/loop/answers.h"
#include "server/loop/outgoing.h"
#include "server/loop/replay.h"
#include "server/loop/views.h"

#define PRESENCE_INTERVAL_US US_PER_S

/* A step returns 1 when it is done, 0 to be called again in a later turn, or an error. */
struct step {
    int (*run)(struct loop_state *state, struct job *job, struct error *err);
    /* Heavy work waits for a later turn if this one's slice is used up. NULL for never. */
    bool (*is_heavy)(const struct job *job);
};

static bool always(const struct job *job)
{
    (void)job;
    return true;
}

static bool has_change_to_judge(const struct job *job)
{
    const struct wait *wait = &job->progress.wait;
    return wait->view && wait->judged_seq != wait->view->target->surface.seq;
}

static int open_views(struct loop_state *state, struct job *job, struct error *err)
{
    struct job_progress *progress = &job->progress;
    /* A queue for the workers must not hold all the views that there may be. */
    bool needs_worker = job->baseline_png || job->format != FILE_PNG;
    if (needs_worker && !pool_has_room(state->job_pool) &&
        !views_find(state, progress->target, &job->view))
        return 0;
    int status = 0;
    if (!progress->view)
        status = views_acquire(state, progress->target, &job->view, &progress->view, err);
    if (status == 0 && wait_is_asked(&job->wait) && !progress->wait.view) {
        struct view_params judged = job->view;
        judged.shape.cursor = false;
        status = views_acquire(state, progress->target, &judged, &progress->wait.view, err);
    }
    if (status == 0)
        status = views_refresh(state, progress->view, err);
    return status < 0 ? status : 1;
}

static void delegate(struct loop_state *state, struct job *job, void (*task)(void *job))
{
    job->progress.delegated = true;
    pool_submit(state->job_pool, task, job);
}

static bool is_with_worker(const struct job *job)
{
    return job->progress.delegated && !job->progress.worker_done;
}

static int await_worker(struct loop_state *state, struct job *job, struct error *err)
{
    (void)state;
    (void)err;
    if (is_with_worker(job))
        return 0;
    return job->status < 0 ? job->status : 1;
}

static void read_baseline(void *context)
{
    struct job *job = context;
    const struct bytes *png = job->baseline_png;
    job->status = png_file_read(png->data, png->size, &job->progress.baseline, &job->error);
    job->progress.worker_done = true;
}

static int start_baseline(struct loop_state *state, struct job *job, struct error *err)
{
    if (!job->baseline_png)
        return 1;
    if (!pool_has_room(state->job_pool))
        return 0;
    struct view_geometry size;
    const struct bytes *png = job->baseline_png;
    int status = png_file_size(png->data, png->size, &size.width, &size.height, err);
    if (status < 0)
        return status;
    const struct view_geometry *view = &job->progress.view->view.geometry;
    /* With a wait, the view may yet come to the baseline's size. */
    if (!wait_is_asked(&job->wait) && (size.width != view->width || size.height != view->height))
        return error_set(err, -EINVAL, "the baseline is %dx%d, but the view is %dx%d", size.width,
                         size.height, view->width, view->height);
    status = views_claim(state, &job->progress.claimed_bytes, 1, &size, err);
    if (status < 0)
        return status;
    delegate(state, job, read_baseline);
    return 1;
}

static int await_terms(struct loop_state *state, struct job *job, struct error *err)
{
    if (!wait_is_asked(&job->wait))
        return 1;
    struct job_progress *progress = &job->progress;
    int outcome = wait_judge(state, &progress->wait, &job->wait, err);
    if (outcome < 0)
        return outcome;
    job->outcome = outcome;
    if (outcome == WAIT_TIMED_OUT && job->wait.fail_at_timeout)
        return error_set(err, -ETIME, "the view did not %s within the timeout of %d ms",
                         progress->wait.quiet_since_us ? "settle" : "change", job->wait.timeout_ms);
    if (outcome != WAIT_PENDING)
        return 1;
    if (state->now_us >= progress->checked_us + PRESENCE_INTERVAL_US) {
        if (job->caller.has_left(job->caller.context))
            return error_set(err, -ECANCELED, "the client closed its connection");
        /* On the same tick for all, so that a thousand of them wake the loop only once. */
        progress->checked_us = state->now_us - state->now_us % PRESENCE_INTERVAL_US;
    }
    state_wake_at(state, progress->checked_us + PRESENCE_INTERVAL_US);
    return 0;
}

/* It is asked just ahead of each answer, since any number of jobs can arrive before the first. */
static int check_outgoing(const struct settings *settings, struct error *err)
{
    size_t history_mb = settings->history_s ? (size_t)settings->history_mb : 0;
    if (outgoing_bytes() >> 20 < OUTGOING_MAX_MB + history_mb)
        return 0;
    return error_set(err, -EBUSY, "%d MB of pictures wait for slow clients: try again later",
                     OUTGOING_MAX_MB);
}

static int answer(struct loop_state *state, struct job *job, struct error *err)
{
    int status = check_outgoing(state->settings, err);
    if (status == 0)
        status = views_refresh(state, job->progress.view, err);
    return status < 0 ? status : answer_from_view(state, job, err);
}

static int await_file(struct loop_state *state, struct job *job, struct error *err)
{
    views_release(state, &job->progress.view);
    if (!job->file)
        return 1;
    if (!job->file->done)
        return 0;
    *err = job->file->error;
    return job->file->status < 0 ? job->file->status : 1;
}

static void cut_clip(void *context)
{
    struct job *job = context;
    job->status = clip_cut(job->clip, &job->error);
    job->progress.worker_done = true;
}

static int start_clip(struct loop_state *state, struct job *job, struct error *err)
{
    if (!state->replay)
        return error_set(err, -ENOENT, "no history is kept: start tilecast with --history SECONDS");
    if (!pool_has_room(state->job_pool))
        return 0;
    int status = check_outgoing(state->settings, err);
    if (status == 0)
        status = replay_gather(state->replay, job->seconds, job->gzip, &job->clip, err);
    if (status < 0)
        return status;
    delegate(state, job, cut_clip);
    return 1;
}

static const struct step *steps_of(const struct job *job)
{
    static const struct step screen[] = {{answer_screen, always}, {0}};
    static const struct step replay[] = {{start_clip, always}, {await_worker, NULL}, {0}};
    static const struct step picture[] = {
        {open_views, always},
        {start_baseline, NULL},
        {await_worker, NULL},
        {await_terms, has_change_to_judge},
        {answer, always},
        {await_file, NULL},
        {0},
    };
    return job->kind == JOB_SCREEN ? screen : job->kind == JOB_REPLAY ? replay : picture;
}

static void finish(struct loop_state *state, struct job *job, int status)
{
    struct job_progress *progress = &job->progress;
    wait_release(state, &progress->wait);
    views_release(state, &progress->view);
    pixels_free(&progress->baseline);
    views_unclaim(state, &progress->claimed_bytes);
    if (progress->target)
        targets_let_go(state, progress->target);
    job->status = status < 0 ? status : 0;
    job->caller.wake(job->caller.context);
}

bool jobs_admit(struct loop_state *state, struct job *arrivals)
{
    struct job **link = &state->jobs;
    for (; *link; link = &(*link)->progress.next) {
        struct job_progress *progress = &(*link)->progress;
        if (progress->wait.view && state->now_us >= wait_due_us(&progress->wait, &(*link)->wait))
            progress->target->fresh_wanted = true;
    }
    bool wants_pointer = false;
    while (arrivals) {
        struct job *job = arrivals;
        struct job_progress *progress = &job->progress;
        arrivals = progress->next;
        progress->next = NULL;
        progress->wait.deadline_us = progress->submitted_us + job->wait.timeout_ms * US_PER_MS;
        progress->checked_us = state->now_us;
        progress->target = targets_hold(state, job->view.window);
        if (!progress->target) {
            finish(state, job, error_no_memory(&job->error));
            continue;
        }
        progress->target->fresh_wanted = true;
        wants_pointer |= job->view.shape.cursor;
        *link = job;
        link = &progress->next;
    }
    return wants_pointer;
}

/* Returns like a step. A job that has begun its heavy work in this turn may go on with it. */
static int run(struct loop_state *state, struct job *job, bool *passed_over)
{
    bool may_work = false;
    for (const struct step *step = steps_of(job) + job->progress.step; step->run; step++) {
        if (!may_work && step->is_heavy && step->is_heavy(job)) {
            may_work = state_has_time(state);
            *passed_over = !may_work;
            if (!may_work)
                return 0;
        }
        int status = step->run(state, job, &job->error);
        if (status <= 0)
            return status < 0 && state_blames_engine(state, &job->error) ? 0 : status;
        job->progress.step++;
    }
    return 1;
}

void jobs_run(struct loop_state *state)
{
    struct job **link = &state->jobs, **first_passed = NULL;
    while (*link && !state->engine->broken) {
        struct job *job = *link;
        bool passed_over = false;
        int status = run(state, job, &passed_over);
        if (passed_over && !first_passed)
            first_passed = link;
        if (status == 0) {
            link = &job->progress.next;
            continue;
        }
        *link = job->progress.next;
        finish(state, job, status);
        views_tidy(state);
    }
    /* Those that had time go to the back, or costly waits would use up every slice. */
    if (first_passed && !*link) {
        struct job *passed = *first_passed;
        *first_passed = NULL;
        *link = state->jobs;
        state->jobs = passed;
    }
}

void jobs_cancel(struct loop_state *state, const struct error *reason)
{
    for (struct job **link = &state->jobs; *link;) {
        struct job *job = *link;
        if (is_with_worker(job)) {
            link = &job->progress.next;
            continue;
        }
        *link = job->progress.next;
        job->error = *reason;
        finish(state, job, -ECANCELED);
    }
}

void jobs_drop_engine(struct loop_state *state)
{
    for (struct job *job = state->jobs; job; job = job->progress.next)
        wait_drop_engine(state, &job->progress.wait);
}
