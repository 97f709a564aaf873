#include "server/jobs/view_job.h"

#define PRESENCE_INTERVAL_US US_PER_S

enum {
    STEP_FIND_WINDOW = 1,
    STEP_AWAIT_FILE = 7
};

static void release_views(struct view_job *view_job)
{
    wait_release(view_job->job.jobs->scene, &view_job->wait);
    views_release(view_job->job.jobs->scene, &view_job->view);
}

/* Ends a step, when the view's window is not there. */
static int go_on_without_window(struct view_job *view_job, struct error *err)
{
    struct job *job = &view_job->job;
    struct scene *scene = job->jobs->scene;
    if (!view_job->is_met_without_window)
        return wait_for_window(scene, &view_job->wait.options, job->submitted_us,
                               &view_job->next_search_us, err);
    job->step = STEP_AWAIT_FILE;
    scheduler_wake_now(scene->scheduler);
    int status = view_job->kind->answer(view_job, err);
    job->answer.outcome = WAIT_MET;
    return min_int(status, 0);
}

static int find_window(struct job *job, struct error *err)
{
    struct view_job *view_job = (struct view_job *)job;
    struct scene *scene = job->jobs->scene;
    bool may_wait = job->params.title[0] && wait_is_asked(&view_job->wait.options);
    if (!may_wait && !view_job->is_met_without_window)
        return job_find_window(job, err);
    if (!scheduler_is_due(scene->scheduler, view_job->next_search_us))
        return 0;
    int status = job_watch_caller(job, PRESENCE_INTERVAL_US, err);
    if (status == 0)
        status = job_find_window(job, err);
    if (status == FAULT_NO_WINDOW)
        return go_on_without_window(view_job, err);
    job->fresh_us = later_us(job->fresh_us, view_job->next_search_us);
    return status;
}

/* Ends a step. If the window has gone and the wait is to go on, the job looks for another. */
static int outlive_window(struct view_job *view_job, int status, struct error *err)
{
    struct job *job = &view_job->job;
    struct scene *scene = job->jobs->scene;
    bool is_met =
        view_job->is_met_without_window && (status == FAULT_NO_WINDOW || status == FAULT_HIDDEN);
    if (!is_met && !wait_outlives_window(&view_job->wait, &job->params, status))
        return status;
    release_views(view_job);
    surfaces_release(scene, job->shared);
    job->shared = surfaces_hold(scene, SOURCE_ROOT); /* which the scene holds, so it cannot fail */
    job->step = STEP_FIND_WINDOW;
    return go_on_without_window(view_job, err);
}

static int open_views(struct job *job, struct error *err)
{
    struct view_job *view_job = (struct view_job *)job;
    struct scene *scene = job->jobs->scene;
    bool waits = wait_is_asked(&view_job->wait.options);
    /* A queue for the workers must not hold all the views that there may be. */
    if (view_job->needs_worker && !waits && !pool_has_room(job->jobs->pool) &&
        !views_find(scene, job->shared, &job->params))
        return 0;
    int status =
        view_job->view ? 0 : views_acquire(scene, job->shared, &job->params, &view_job->view, err);
    if (status == 0 && waits && !view_job->wait.view)
        status =
            wait_start(scene, &view_job->wait, job->shared, &job->params, job->submitted_us, err);
    if (status == 0)
        status = views_refresh(scene, view_job->view, err);
    return status < 0 ? outlive_window(view_job, status, err) : 1;
}

static bool prepares(const struct job *job)
{
    return ((const struct view_job *)job)->kind->prepare;
}

static int prepare(struct job *job, struct error *err)
{
    struct view_job *view_job = (struct view_job *)job;
    if (!prepares(job))
        return 1;
    int status = views_refresh(job->jobs->scene, view_job->view, err);
    if (status == 0)
        status = view_job->kind->prepare(view_job, err);
    return status < 0 ? outlive_window(view_job, status, err) : status;
}

static struct picture_facts facts_of(const struct shared_view *view)
{
    const struct shared_surface *shared = view->shared;
    return (struct picture_facts){
        .version = view->view.version,
        .seq = shared->surface.seq,
        .time_us = shared->changed_us,
        .source = rect_moved(view->view.geometry.source, shared->place.x, shared->place.y),
        .width = view->view.geometry.width,
        .height = view->view.geometry.height,
    };
}

static bool has_work(const struct job *job)
{
    const struct view_job *view_job = (const struct view_job *)job;
    return !view_job->wait.view || view_job->matches_each_turn || wait_has_work(&view_job->wait);
}

static int match(struct view_job *view_job, struct error *err)
{
    struct scene *scene = view_job->job.jobs->scene;
    struct shared_surface *shared = view_job->job.shared;
    int status = views_refresh(scene, view_job->view, err);
    if (status == 0)
        status = frame_cache_follow_carets(&shared->cache, &shared->surface,
                                           scene->scheduler->now_us, err);
    if (status < 0)
        return status;
    bool is_due = view_job->rematch_us && scene->scheduler->now_us >= view_job->rematch_us;
    if (is_due || view_job->matches_each_turn ||
        view_job->matched_version != view_job->view->view.version) {
        view_job->rematch_us = 0;
        status = view_job->kind->matches(view_job, err);
        if (status < 0)
            return status;
        view_job->wait.unmatched = !status;
        view_job->matched_version = view_job->view->view.version;
    }
    if (view_job->rematch_us)
        scheduler_wake_at(scene->scheduler, view_job->rematch_us);
    return 0;
}

static int check_wait(struct view_job *view_job, struct error *err)
{
    int status = view_job->wait.options.until_match ? match(view_job, err) : 0;
    return status < 0 ? status : wait_check(view_job->job.jobs->scene, &view_job->wait, err);
}

static int check_and_answer(struct job *job, struct error *err)
{
    struct view_job *view_job = (struct view_job *)job;
    struct scene *scene = job->jobs->scene;
    if (view_job->wait.view) {
        int outcome = check_wait(view_job, err);
        if (outcome == FAULT_TIMEOUT && view_job->wait.unmatched)
            return view_job->kind->explain_mismatch(view_job, err);
        if (outcome < 0)
            return outlive_window(view_job, outcome, err);
        if (outcome == WAIT_PENDING)
            return job_watch_caller(job, PRESENCE_INTERVAL_US, err);
        job->answer.outcome = outcome;
        job->answer.wait = wait_report(&view_job->wait);
    }
    /* It is asked only now, since any number of jobs can arrive before the first is answered. */
    int status = view_job->makes_file ? budget_check_replies(scene->budget, err) : 0;
    if (status == 0)
        status = views_refresh(scene, view_job->view, err);
    if (status < 0)
        return status;
    job->answer.facts = facts_of(view_job->view);
    if (job->slot != SLOT_STREAM)
        surfaces_keep_frame(scene, job->shared);
    return view_job->kind->answer(view_job, err);
}

static int await_file(struct job *job, struct error *err)
{
    release_views((struct view_job *)job);
    const struct picture_file *file = job->answer.file;
    if (!file)
        return 1;
    if (!file->done)
        return 0;
    *err = file->error;
    return file->status < 0 ? file->status : 1;
}

static void drop_engine(struct job *job)
{
    struct view_job *view_job = (struct view_job *)job;
    if (view_job->kind->drop_engine)
        view_job->kind->drop_engine(view_job);
    wait_drop_engine(job->jobs->scene, &view_job->wait);
}

static void release(struct job *job)
{
    struct view_job *view_job = (struct view_job *)job;
    if (view_job->kind->release)
        view_job->kind->release(view_job);
    release_views(view_job);
}

static const struct step steps[] = {
    {input_queue_await_turn},
    [STEP_FIND_WINDOW] = {find_window, job_must_find_window},
    {open_views, job_always},
    {prepare, prepares},
    {job_await_worker},
    {input_queue_perform, input_queue_has_target},
    {check_and_answer, has_work},
    [STEP_AWAIT_FILE] = {await_file},
    {0},
};

void *view_job_new(const struct view_job_ops *kind, size_t size,
                   const struct picture_request *options)
{
    static const struct job_kind as_job = {steps, true, drop_engine, release};
    struct view_job *view_job = job_new(&as_job, size);
    if (!view_job)
        return NULL;
    view_job->kind = kind;
    view_job->job.params = options->view;
    view_job->wait.options = options->wait;
    view_job->job.slot = wait_is_asked(&options->wait) ? SLOT_WAITING : SLOT_NONE;
    return view_job;
}

static int answer_nothing(struct view_job *view_job, struct error *err)
{
    (void)view_job;
    (void)err;
    return 1;
}

struct job *facts_job_new(const struct view_params *view)
{
    static const struct view_job_ops kind = {.answer = answer_nothing};
    return view_job_new(&kind, sizeof(struct view_job), &(struct picture_request){.view = *view});
}
