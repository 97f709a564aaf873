#include "server/jobs/tracing.h"

#include "server/jobs/step_outcome.h"

static bool is_traced(const struct job *job)
{
    return job->record && !job->record->is_published && job->shared &&
           timeline_is_recorded(job->jobs->feeds);
}

static bool has_its_surface(const struct job *job)
{
    return job->shared->window != SOURCE_ROOT || !display_must_search(&job->params);
}

/* From the job's own surface, as a client would be given it. */
static bool view_own_surface(const struct job *job, struct step_view *out)
{
    const struct shared_surface *shared = job->shared;
    bool is_current =
        job->kind->needs_pixels ? shared->fresh_us >= job->fresh_us : shared->window == SOURCE_ROOT;
    struct rect area = pixels_bounds(&shared->surface.picture);
    *out = (struct step_view){shared, .gray = job->params.shape.gray};
    return has_its_surface(job) && is_current && shared->status == 0 &&
           display_resolve_view(&job->jobs->scene->display, &job->params, &area, &out->geometry,
                                &(struct error){0}) == 0;
}

static struct step_view view_on_screen(const struct job *job, const struct batch_view *view,
                                       bool gray)
{
    return (struct step_view){
        job->jobs->scene->root, {view->source, view->width, view->height}, gray};
}

/* A window that nobody grabs is seen as the screen shows it. If there is no such view, the whole
 * screen may tell why. */
static struct step_view find_view(const struct job *job)
{
    struct scene *scene = job->jobs->scene;
    struct step_view view;
    if (view_own_surface(job, &view))
        return view;
    struct batch_view located;
    if (job->shared->window != SOURCE_ROOT &&
        display_locate_view(&scene->display, job->shared->window, &job->params, &located,
                            &(struct error){0}) == 0)
        return view_on_screen(job, &located, job->params.shape.gray);
    struct rect whole = pixels_bounds(&scene->root->surface.picture);
    return (struct step_view){scene->root, {whole, whole.width, whole.height}};
}

static void note_view(struct job *job, const struct step_view *view)
{
    const struct view_geometry *geometry = &view->geometry;
    struct rect place = view->shared->place;
    job->record->view = (struct batch_view){rect_moved(geometry->source, place.x, place.y),
                                            geometry->width, geometry->height};
    job->record->gray = view->gray;
}

static void begin(struct job *job, const struct step_view *view)
{
    note_view(job, view);
    job->record->before = timeline_add_picture(job->jobs->feeds, view);
}

int64_t tracing_begin_batch(struct job *job)
{
    if (!is_traced(job))
        return clock_now_us();
    timeline_catch_up(job->jobs->feeds);
    struct step_view view = find_view(job);
    begin(job, &view);
    return job->record->began_us = clock_now_us();
}

void tracing_follow(struct job *job)
{
    if (!job->record || job->with_worker || job->has_traced_answer)
        return;
    struct step_record *record = job->record;
    bool begins = !job->input && !record->view.width, has_answer = job->answer.facts.seq;
    struct step_view view;
    if (!(begins || has_answer) || !is_traced(job) || !view_own_surface(job, &view))
        return;
    if (!record->view.width)
        begin(job, &view);
    if (!has_answer)
        return;
    /* The points of actions are in the view that stood before them. */
    if (!json_object_get(record->sent, "actions"))
        note_view(job, &view);
    record->after = timeline_add_picture(job->jobs->feeds, &view);
    job->has_traced_answer = true;
}

/* Before a wait for a window stood the screen without it. */
void tracing_await(struct job *job)
{
    if (!job->record || job->input || job->record->view.width || has_its_surface(job) ||
        !is_traced(job))
        return;
    struct step_view view = find_view(job);
    begin(job, &view);
}

/* For a step that has given no picture. */
static void take_last_picture(struct job *job)
{
    struct step_record *record = job->record;
    struct feeds *feeds = job->jobs->feeds;
    struct step_view view;
    if (!record->view.width) {
        view = find_view(job);
        begin(job, &view);
    }
    struct step_view on_screen = view_on_screen(job, &record->view, record->gray);
    if (job->input && record->status == 0)
        record->after = timeline_promise_picture(feeds, &on_screen);
    else
        record->after =
            timeline_add_picture(feeds, view_own_surface(job, &view) ? &view : &on_screen);
}

static void publish(struct job *job)
{
    struct step_record *record = job->record;
    bool keeps_text = job->jobs->scene->settings->record_text;
    if (!record->after)
        take_last_picture(job);
    step_record_note_view(record, &job->params);
    record->is_published = true;
    timeline_add_step(job->jobs->feeds, record->began_us,
                      step_record_json(record, clock_now_us(), keeps_text), record->view.source);
}

static void note_status(struct job *job, int status, const struct error *error)
{
    struct step_record *record = job->record;
    if (!record->began_us)
        record->began_us = job->submitted_us;
    if (status < 0) {
        record->status = status;
        record->error = *error;
    }
}

void tracing_finish(struct job *job, int status, const struct error *error)
{
    if (!is_traced(job))
        return;
    note_status(job, status, error);
    step_outcome_note(job);
    /* The request of a client that has left ends without its other jobs. */
    if (!job->record->has_more_jobs || job->caller.has_left(job->caller.context))
        publish(job);
}

void tracing_cancel(struct jobs *jobs, const struct error *reason)
{
    for (struct job *job = jobs->list; job; job = job->next) {
        if (!is_traced(job))
            continue;
        if (job->input) { /* only then is it known how far the batch has come */
            display_close_seat(&jobs->scene->display);
            input_queue_collect(jobs);
        }
        note_status(job, FAULT_CANCELLED, reason);
        if (!job->with_worker)
            step_outcome_note(job);
        publish(job);
    }
}

void job_lend_record(struct job *job, struct step_record *record)
{
    job->record = record->sent ? record : NULL;
}

struct job *step_end_job_new(const struct view_params *view, struct step_record *record)
{
    static const struct step no_steps[] = {{0}};
    static const struct job_kind kind = {no_steps};
    struct job *job = job_new(&kind, sizeof *job);
    if (!job)
        return NULL;
    record->has_more_jobs = false;
    job->params = *view;
    job->record = record;
    return job;
}
