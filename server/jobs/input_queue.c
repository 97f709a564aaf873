#include "server/jobs/input_queue.h"

#include "codec/format.h"
#include "server/api/actions.h"
#include "server/jobs/tracing.h"

#define INPUT_QUEUE_MAX 256

/* A distant client's absence takes a round trip to show, so it is asked for ahead of its turn. */
#define PRESENCE_INTERVAL_US (50 * US_PER_MS)

void input_set_batch(struct job *job, struct queued_input *input, struct input_options *options)
{
    input->task = (struct seat_task){
        .kind = SEAT_ACT, .batch = options->batch, .lease_ms = options->lease_ms};
    options->batch = (struct batch){0};
    input->marks = options->marks;
    job->input = input;
}

int input_queue_join(struct job *job, struct error *err)
{
    const struct display *display = &job->jobs->scene->display;
    if (!display->seat)
        return error_set(err, FAULT_UNSUPPORTED, "only a display takes input, and the source is %s",
                         source_status(display->source)->kind);
    struct job **link = &job->jobs->input_queue;
    int count = 0;
    for (; *link; link = &(*link)->input->next)
        count++;
    if (count == INPUT_QUEUE_MAX)
        return error_set(err, FAULT_BUSY,
                         "%d requests are waiting for the mouse and keyboard: try again later",
                         INPUT_QUEUE_MAX);
    *link = job;
    return 0;
}

static void leave(struct job *job)
{
    struct job **link = &job->jobs->input_queue;
    while (*link && *link != job)
        link = &(*link)->input->next;
    if (!*link)
        return;
    *link = job->input->next;
    if (job->jobs->input_queue)
        scheduler_wake_now(job->jobs->scene->scheduler);
}

void input_queue_release(struct job *job)
{
    targeting_release(&job->input->targeting);
    leave(job);
}

void input_queue_collect(struct jobs *jobs)
{
    struct job *job = jobs->input_queue;
    struct queued_input *input = job ? job->input : NULL;
    if (!input || !input->running || !input->running->done)
        return;
    struct seat_task *task = input->running;
    struct answer *answer = &job->answer;
    input->running = NULL;
    job->with_worker = false;
    if (answer->status == 0) {
        answer->status = task->status;
        answer->error = task->error;
        answer->progress = input->task.progress;
    }
    if (answer->status == 0 && task == &input->task && task->batch.has_more) {
        batch_select_part(&task->batch, task->batch.end);
        input->is_prepared = false;
    } else if (answer->status < 0 || task == &input->task) {
        input->is_over = true;
        leave(job);
    }
    if (!input->is_over || answer->status < 0 || !input->after)
        return;
    job->fresh_us = clock_now_us();
    input->after(job);
}

int input_queue_check_pause(const struct job *job, struct error *err)
{
    const struct seat_task *task = &job->input->task;
    bool acts = task->kind == SEAT_ACT ? task->batch.count > 0 : task->kind == SEAT_WRITE_CLIPBOARD;
    if (!acts || job->caller.is_person || !job->jobs->are_programs_paused)
        return 0;
    return error_set(err, FAULT_PAUSED,
                     "input is paused while a person is in control of the screen%s: try again once "
                     "they have stopped, or been idle for %d s",
                     task->batch.first ? "" : ", so nothing was performed",
                     job->jobs->scene->settings->control_idle_s);
}

int input_queue_await_turn(struct job *job, struct error *err)
{
    struct queued_input *input = job->input;
    if (!input)
        return 1;
    if (input_queue_check_pause(job, err) < 0)
        return FAULT_PAUSED;
    bool is_first = job->jobs->input_queue == job;
    if ((is_first || !input->has_queued) && job_check_caller(job, err) < 0)
        return FAULT_CANCELLED;
    if (is_first && input->has_queued)
        job_ask_for_pixels(job);
    input->has_queued |= !is_first;
    return is_first ? 1 : job_watch_caller(job, PRESENCE_INTERVAL_US, err);
}

static void submit(struct job *job, struct seat_task *task)
{
    task->done = false;
    job->input->running = task;
    job->with_worker = true;
    seat_thread_submit(job->jobs->scene->display.seat, task);
}

/* Moves the pointer to `hover`, or releases all that is held. */
static void submit_aside(struct job *job, enum action_kind kind)
{
    struct queued_input *input = job->input;
    bool moves = kind == ACTION_MOVE;
    input->aside_action = (struct action){kind, &input->hover, .point_count = moves};
    input->aside.batch = (struct batch){&input->aside_action, 1, .end = 1, .has_more = moves,
                                        .deadline_us = INT64_MAX};
    submit(job, &input->aside);
}

/* What a wait has found to be gone may be the view's window. */
static bool needs_view(const struct batch *batch)
{
    bool has_awaited =
        batch->end == batch->first + 1 && batch->actions[batch->first].awaits_absence;
    return !batch_only_releases(batch) && !has_awaited;
}

static int locate_view(struct job *job, struct batch_view *out, struct error *err)
{
    job->input->task.batch.window = job->shared->window;
    return display_locate_view(&job->jobs->scene->display, job->shared->window, &job->params, out,
                               err);
}

bool input_queue_has_target(const struct job *job)
{
    const struct queued_input *input = job->input;
    const struct batch *batch = input ? &input->task.batch : NULL;
    return input && !input->is_prepared && !input->is_over && batch->first < batch->count &&
           batch->actions[batch->first].target_count;
}

/* Returns like a step. */
static int find_targets(struct job *job, struct error *err)
{
    struct queued_input *input = job->input;
    struct batch *batch = &input->task.batch;
    if (!input_queue_has_target(job))
        return 1;
    if (input_queue_check_pause(job, err) < 0)
        return FAULT_PAUSED;
    struct batch_view view;
    /* A bad point must not be found only after a wait. */
    if (batch->first == 0 && !input->targeting.deadline_us && locate_view(job, &view, err) == 0 &&
        batch_check_points(batch, &view, err) < 0)
        return FAULT_INVALID;
    if (job_watch_caller(job, PRESENCE_INTERVAL_US, err) < 0)
        return FAULT_CANCELLED;
    int status = targeting_run(&input->targeting, job, &batch->actions[batch->first],
                               batch->deadline_us, &input->hover, err);
    if (status == FAULT_RETRY) {
        submit_aside(job, ACTION_MOVE);
        return 0;
    }
    if (status > 0)
        targeting_release(&input->targeting);
    return status < 0 ? batch_blame(batch->first, status, err) : status;
}

static int place_part(struct job *job, struct error *err)
{
    struct batch *batch = &job->input->task.batch;
    if (job->input->task.kind != SEAT_ACT || !needs_view(batch))
        return 1;
    struct batch_view view;
    int status = locate_view(job, &view, err);
    if (status == 0)
        status = batch_place(batch, &view, err);
    return status < 0 ? status : 1;
}

int input_queue_prepare(struct job *job, struct error *err)
{
    struct queued_input *input = job->input;
    struct batch *batch = &input->task.batch;
    if (input->is_over || input->is_prepared)
        return job_await_worker(job, err);
    if (!batch->deadline_us)
        batch->deadline_us = job->jobs->scene->scheduler->now_us + BATCH_MAX_RUN_S * US_PER_S;
    int status = find_targets(job, err);
    if (status > 0)
        status = place_part(job, err);
    input->is_prepared = status > 0;
    if (status >= 0 || batch->first == 0 || job->jobs->scene->engine->broken)
        return status;
    /* A batch that fails leaves nothing held. */
    job->answer.status = status;
    job->answer.progress.is_between_actions = true;
    submit_aside(job, ACTION_UP);
    return 0;
}

int input_queue_perform(struct job *job, struct error *err)
{
    struct queued_input *input = job->input;
    int status = input ? input_queue_prepare(job, err) : 1;
    if (status <= 0 || !input || input->is_over)
        return status;
    const struct batch *batch = &input->task.batch;
    /* A caller that has left may well send its actions again. */
    if (batch->first == 0 && job_check_caller(job, err) < 0)
        return FAULT_CANCELLED;
    if (batch->first == 0 && input_queue_check_pause(job, err) < 0)
        return FAULT_PAUSED;
    if (batch->first == 0 && input->marks && batch->count) {
        char summary[MARK_MAX_BYTES + 1];
        batch_summarize(batch, summary, sizeof summary);
        status = feeds_mark(job->jobs->feeds, tracing_begin_batch(job), summary, err);
    }
    if (status >= 0)
        submit(job, &input->task);
    return min_int(status, 0);
}
