#include "server/jobs/look.h"

#include "server/scene/pasts.h"

#define PRESENCE_INTERVAL_US US_PER_S

enum {
    STEP_FIND_WINDOW = 1
};

static int check_presence(struct look *look, struct error *err)
{
    struct scheduler *scheduler = look->job.room->scene->scheduler;
    const struct caller *caller = &look->job.caller;
    if (scheduler->now_us >= look->checked_us + PRESENCE_INTERVAL_US) {
        if (look->checked_us && caller->has_left(caller->context))
            return error_set(err, FAULT_CANCELLED, "the client closed its connection");
        /* On the same tick for all, so that a thousand of them wake the loop only once. */
        look->checked_us = scheduler->now_us - scheduler->now_us % PRESENCE_INTERVAL_US;
    }
    scheduler_wake_at(scheduler, look->checked_us + PRESENCE_INTERVAL_US);
    return 0;
}

static void release_views(struct look *look)
{
    wait_release(look->job.room->scene, &look->wait);
    views_release(look->job.room->scene, &look->view);
}

static int find_window(struct job *job, struct error *err)
{
    struct look *look = (struct look *)job;
    struct scene *scene = job->room->scene;
    if (!job->params.title[0] || !wait_is_asked(&look->wait.terms))
        return job_find_window(job, err);
    if (!scheduler_is_due(scene->scheduler, look->next_search_us))
        return 0;
    int status = check_presence(look, err);
    if (status == 0)
        status = job_find_window(job, err);
    if (status == FAULT_NO_WINDOW)
        return wait_for_window(scene, &look->wait.terms, job->submitted_us, &look->next_search_us,
                               err);
    job->fresh_us = later_us(job->fresh_us, look->next_search_us);
    return status;
}

/* Ends a step. If the window has gone and the wait is to go on, the job looks for another. */
static int outlive_window(struct look *look, int status, struct error *err)
{
    struct job *job = &look->job;
    struct scene *scene = job->room->scene;
    if (!wait_outlives_window(&look->wait, &job->params, status))
        return status;
    release_views(look);
    surfaces_let_go(scene, job->shared);
    job->shared = surfaces_hold(scene, SOURCE_ROOT); /* which the scene holds, so it cannot fail */
    job->step = STEP_FIND_WINDOW;
    return wait_for_window(scene, &look->wait.terms, job->submitted_us, &look->next_search_us, err);
}

static int open_views(struct job *job, struct error *err)
{
    struct look *look = (struct look *)job;
    struct scene *scene = job->room->scene;
    bool waits = wait_is_asked(&look->wait.terms);
    /* A queue for the workers must not hold all the views that there may be. */
    if (look->needs_worker && !waits && !pool_has_room(job->room->pool) &&
        !views_find(scene, job->shared, &job->params))
        return 0;
    int status = look->view ? 0 : views_acquire(scene, job->shared, &job->params, &look->view, err);
    if (status == 0 && waits && !look->wait.view)
        status = wait_start(scene, &look->wait, job->shared, &job->params, job->submitted_us, err);
    if (status == 0)
        status = views_refresh(scene, look->view, err);
    return status < 0 ? outlive_window(look, status, err) : 1;
}

static bool prepares(const struct job *job)
{
    return ((const struct look *)job)->kind->prepare;
}

static int prepare(struct job *job, struct error *err)
{
    struct look *look = (struct look *)job;
    if (!prepares(job))
        return 1;
    int status = views_refresh(job->room->scene, look->view, err);
    return status < 0 ? outlive_window(look, status, err) : look->kind->prepare(look, err);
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
    const struct wait *wait = &((const struct look *)job)->wait;
    return !wait->view || wait_has_news(wait);
}

static int match(struct look *look, struct error *err)
{
    struct scene *scene = look->job.room->scene;
    struct shared_surface *shared = look->job.shared;
    int status = views_refresh(scene, look->view, err);
    if (status == 0)
        status = past_follow_carets(&shared->past, &shared->surface, scene->scheduler->now_us, err);
    if (status < 0)
        return status;
    bool is_due = look->rematch_us && scene->scheduler->now_us >= look->rematch_us;
    if (is_due || look->matched_version != look->view->view.version) {
        look->rematch_us = 0;
        status = look->kind->matches(look, err);
        if (status < 0)
            return status;
        look->wait.unmatched = !status;
        look->matched_version = look->view->view.version;
    }
    if (look->rematch_us)
        scheduler_wake_at(scene->scheduler, look->rematch_us);
    return 0;
}

static int judge(struct look *look, struct error *err)
{
    int status = look->wait.terms.until_match ? match(look, err) : 0;
    return status < 0 ? status : wait_judge(look->job.room->scene, &look->wait, err);
}

static int judge_and_answer(struct job *job, struct error *err)
{
    struct look *look = (struct look *)job;
    struct scene *scene = job->room->scene;
    if (look->wait.view) {
        int outcome = judge(look, err);
        if (outcome == FAULT_TIMEOUT && look->wait.unmatched)
            return look->kind->explain_mismatch(look, err);
        if (outcome < 0)
            return outlive_window(look, outcome, err);
        if (outcome == WAIT_PENDING)
            return check_presence(look, err);
        job->answer.outcome = outcome;
        job->answer.wait = wait_report(&look->wait);
    }
    /* It is asked only now, since any number of jobs can arrive before the first is answered. */
    int status = look->makes_file ? budget_check_replies(scene->budget, err) : 0;
    if (status == 0)
        status = views_refresh(scene, look->view, err);
    if (status < 0)
        return status;
    job->answer.facts = facts_of(look->view);
    if (job->slot != SLOT_STREAM)
        pasts_tell(scene, job->shared);
    return look->kind->answer(look, err);
}

static int await_file(struct job *job, struct error *err)
{
    release_views((struct look *)job);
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
    struct look *look = (struct look *)job;
    if (look->kind->drop_engine)
        look->kind->drop_engine(look);
    wait_drop_engine(job->room->scene, &look->wait);
}

static void let_go(struct job *job)
{
    struct look *look = (struct look *)job;
    if (look->kind->let_go)
        look->kind->let_go(look);
    release_views(look);
}

static const struct step steps[] = {
    {errand_await_turn, NULL}, [STEP_FIND_WINDOW] = {find_window, job_must_find_window},
    {open_views, job_always},  {prepare, prepares},
    {job_await_worker, NULL},  {judge_and_answer, has_work},
    {await_file, NULL},        {0},
};

void *look_new(const struct look_kind *kind, size_t size, const struct look_terms *terms)
{
    static const struct job_kind as_job = {steps, drop_engine, let_go};
    struct look *look = job_new(&as_job, size);
    if (!look)
        return NULL;
    look->kind = kind;
    look->job.params = terms->view;
    look->wait.terms = terms->wait;
    look->job.slot = wait_is_asked(&terms->wait) ? SLOT_WAITING : SLOT_NONE;
    return look;
}
