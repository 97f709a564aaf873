#include "server/jobs/jobs.h"

#include <stdlib.h>

#include "server/jobs/tracing.h"

void *job_new(const struct job_kind *kind, size_t size)
{
    struct job *job = calloc(1, size);
    if (job)
        job->kind = kind;
    return job;
}

const struct answer *job_answer(const struct job *job)
{
    return &job->answer;
}

void job_free(struct job *job)
{
    if (!job)
        return;
    struct answer *answer = &job->answer;
    if (answer->body)
        answer->body->close(answer->body);
    picture_file_unref(&answer->file);
    json_decref(answer->json);
    element_tree_unref(&answer->tree);
    if (job->input)
        seat_task_free(&job->input->task);
    if (job->admitted_to)
        budget_leave_slot(job->admitted_to, job->slot);
    free(job);
}

bool job_always(const struct job *job)
{
    (void)job;
    return true;
}

void job_ask_for_pixels(struct job *job)
{
    if (!job->kind->needs_pixels)
        return;
    job->fresh_us = job->jobs->scene->scheduler->now_us;
    surfaces_freshen(job->shared, job->fresh_us);
}

int job_check_caller(struct job *job, struct error *err)
{
    /* A page that is closing sends its releases, and does not wait for the reply. */
    bool only_releases = job->input && batch_only_releases(&job->input->task.batch);
    if (only_releases || !job->caller.has_left(job->caller.context))
        return 0;
    return error_set(err, FAULT_CANCELLED, "the client closed its connection");
}

int job_watch_caller(struct job *job, int64_t interval_us, struct error *err)
{
    struct scheduler *scheduler = job->jobs->scene->scheduler;
    bool is_due = job->next_check_us && scheduler->now_us >= job->next_check_us;
    /* On the same tick for all, so that a thousand of them wake the loop only once. */
    job->next_check_us = (scheduler->now_us / interval_us + 1) * interval_us;
    scheduler_wake_at(scheduler, job->next_check_us);
    return is_due ? job_check_caller(job, err) : 0;
}

bool job_must_find_window(const struct job *job)
{
    return display_must_search(&job->params);
}

int job_find_window(struct job *job, struct error *err)
{
    struct scene *scene = job->jobs->scene;
    uint32_t window;
    int status = display_find_window(&scene->display, &job->params, &window, err);
    if (status < 0 || window == job->shared->window)
        return status < 0 ? status : 1;
    struct shared_surface *shared = surfaces_hold(scene, window);
    if (!shared)
        return error_no_memory(err);
    surfaces_release(scene, job->shared);
    job->shared = shared;
    return 1;
}

static void work_on(void *context)
{
    struct job *job = context;
    job->answer.status = job->work(job, &job->answer.error);
    job->with_worker = false;
}

void job_delegate(struct job *job, int (*work)(struct job *job, struct error *err))
{
    job->work = work;
    job->task = (struct task){work_on, .context = job};
    job->with_worker = true;
    pool_submit(job->jobs->pool, &job->task);
}

int job_await_worker(struct job *job, struct error *err)
{
    (void)err;
    return job->answer.status < 0 ? job->answer.status : 1;
}

int job_give_json(struct job *job, json_t *json, struct error *err)
{
    job->answer.json = json;
    return json ? 1 : error_no_memory(err);
}

int job_give_png(struct job *job, int status, struct bytes *png, struct error *err)
{
    struct picture_file *file =
        status < 0 ? NULL : picture_file_new(FILE_PNG, &job->jobs->scene->budget->replies);
    if (!file) {
        bytes_free(png);
        return status < 0 ? status : error_no_memory(err);
    }
    file->bytes = *png;
    picture_file_finish(file, 0);
    job->answer.file = file;
    return 1;
}

static void finish(struct job *job, int status)
{
    tracing_finish(job, status, &job->answer.error);
    if (job->kind->release)
        job->kind->release(job);
    if (job->input)
        input_queue_release(job);
    if (job->shared)
        surfaces_release(job->jobs->scene, job->shared);
    job->answer.status = status < 0 ? status : 0;
    job->caller.wake(job->caller.context);
}

bool jobs_admit(struct jobs *jobs, struct job *arrivals)
{
    struct job **link = &jobs->list;
    while (arrivals && *link)
        link = &(*link)->next;
    bool wants_pointer = false;
    while (arrivals) {
        struct job *job = arrivals;
        arrivals = job->next;
        job->next = NULL;
        job->jobs = jobs;
        job->shared = surfaces_hold(jobs->scene, job->params.window);
        int status = job->shared ? 0 : error_no_memory(&job->answer.error);
        if (status == 0 && job->input)
            status = input_queue_join(job, &job->answer.error);
        if (status < 0) {
            finish(job, status);
            continue;
        }
        job_ask_for_pixels(job);
        wants_pointer |= job->kind->needs_pixels && job->params.shape.cursor;
        *link = job;
        link = &job->next;
    }
    return wants_pointer;
}

/* Returns like a step. A job that has begun its heavy work in this turn may go on with it. */
static int run(struct job *job, bool *passed_over)
{
    struct scene *scene = job->jobs->scene;
    bool may_work = false;
    for (const struct step *step = job->kind->steps + job->step; step->run; step++) {
        if (job->with_worker || !surfaces_freshen(job->shared, job->fresh_us))
            return 0;
        if (!may_work && step->is_heavy && step->is_heavy(job)) {
            may_work = scheduler_has_time(scene->scheduler);
            *passed_over = !may_work;
            if (!may_work)
                return 0;
        }
        int status = step->run(job, &job->answer.error);
        if (status == 0)
            tracing_await(job);
        if (status <= 0)
            return status < 0 && scene_blames_engine(scene, &job->answer.error) ? 0 : status;
        job->step++;
        tracing_follow(job);
    }
    return 1;
}

void jobs_run(struct jobs *jobs)
{
    programs_follow(jobs);
    input_queue_collect(jobs);
    struct job **link = &jobs->list, **first_passed = NULL;
    while (*link && !jobs->scene->engine->broken) {
        struct job *job = *link;
        bool passed_over = false;
        jobs->scene->budget->for_control = job->caller.has_control;
        int status = run(job, &passed_over);
        jobs->scene->budget->for_control = false;
        if (passed_over && !first_passed)
            first_passed = link;
        if (status == 0) {
            link = &job->next;
            continue;
        }
        *link = job->next;
        finish(job, status);
        views_tidy(jobs->scene);
    }
    /* Those that had time go to the back, or costly waits would use up every slice. */
    if (first_passed && !*link) {
        struct job *passed = *first_passed;
        *first_passed = NULL;
        *link = jobs->list;
        jobs->list = passed;
    }
}

void jobs_cancel(struct jobs *jobs, const struct error *reason)
{
    display_close_seat(&jobs->scene->display);
    input_queue_collect(jobs);
    for (struct job **link = &jobs->list; *link;) {
        struct job *job = *link;
        if (job->with_worker) {
            link = &job->next;
            continue;
        }
        *link = job->next;
        job->answer.error = *reason;
        finish(job, FAULT_CANCELLED);
    }
    element_finder_close(&jobs->elements);
}

void jobs_drop_engine(struct jobs *jobs)
{
    for (struct job *job = jobs->list; job; job = job->next) {
        if (job->kind->drop_engine)
            job->kind->drop_engine(job);
        if (job->input)
            lookup_drop_engine(&job->input->targeting.lookup);
    }
}
