#include "server/jobs/input_queue.h"

#include "codec/format.h"
#include "server/api/actions.h"
#include "server/jobs/jobs.h"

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

void input_queue_leave(struct job *job)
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

void input_queue_collect(struct jobs *jobs)
{
    struct job *job = jobs->input_queue;
    if (!job || !job->input->task.done)
        return;
    struct queued_input *input = job->input;
    input_queue_leave(job);
    job->with_worker = false;
    job->answer.status = input->task.status;
    job->answer.error = input->task.error;
    job->answer.progress = input->task.progress;
    if (input->task.status < 0 || !input->after)
        return;
    job->fresh_us = clock_now_us();
    input->after(job);
}

/* FAULT_CANCELLED if it has left, and so may well send its actions again. */
static int check_caller(struct job *job, struct error *err)
{
    /* A page that is closing sends its releases, and does not wait for the reply. */
    if (batch_only_releases(&job->input->task.batch) || !job->caller.has_left(job->caller.context))
        return 0;
    return error_set(err, FAULT_CANCELLED, "the client closed its connection");
}

int input_queue_await_turn(struct job *job, struct error *err)
{
    struct queued_input *input = job->input;
    struct scheduler *scheduler = job->jobs->scene->scheduler;
    if (!input)
        return 1;
    if (job->jobs->input_queue == job) {
        if (input->next_check_us)
            job_ask_for_pixels(job);
        return check_caller(job, err) < 0 ? FAULT_CANCELLED : 1;
    }
    bool is_due = scheduler->now_us >= input->next_check_us;
    /* On the same tick for all, so that a long queue wakes the loop only once. */
    input->next_check_us = (scheduler->now_us / PRESENCE_INTERVAL_US + 1) * PRESENCE_INTERVAL_US;
    scheduler_wake_at(scheduler, input->next_check_us);
    return is_due ? check_caller(job, err) : 0;
}

int input_place_batch(struct job *job, struct error *err)
{
    struct batch *batch = &job->input->task.batch;
    if (batch_only_releases(batch))
        return 0;
    batch->window = job->shared->window;
    struct batch_view view;
    int status =
        display_locate_view(&job->jobs->scene->display, batch->window, &job->params, &view, err);
    return status < 0 ? status : batch_place(batch, &view, err);
}

int input_queue_start(struct job *job, struct error *err)
{
    struct queued_input *input = job->input;
    int status = check_caller(job, err);
    if (status == 0 && input->marks && input->task.batch.count) {
        char summary[MARK_MAX_BYTES + 1];
        batch_summarize(&input->task.batch, summary, sizeof summary);
        status = feeds_mark(job->jobs->feeds, clock_now_us(), summary, err);
    }
    if (status < 0)
        return status;
    job->with_worker = true;
    seat_thread_submit(job->jobs->scene->display.seat, &input->task);
    return 1;
}
