#include "server/jobs/input_queue.h"

#include "server/jobs/jobs.h"

/* A distant client's absence takes a round trip to show, so it is asked for ahead of its turn. */
#define PRESENCE_INTERVAL_US (50 * US_PER_MS)

int input_queue_open(struct input_queue *queue, const struct source *source, int wake_fd,
                     struct error *err)
{
    int status = driver_start(&queue->driver, source, wake_fd, err);
    if (status != FAULT_UNSUPPORTED)
        return status;
    queue->absence = *err;
    return 0;
}

void input_queue_close(struct input_queue *queue)
{
    driver_stop(queue->driver);
    queue->driver = NULL;
    input_queue_collect(queue);
}

int input_queue_join(struct input_queue *queue, struct job *job, struct error *err)
{
    if (!queue->driver)
        return error_set(err, FAULT_UNSUPPORTED, "%s", queue->absence.text);
    struct job **link = &queue->head;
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

void input_queue_leave(struct input_queue *queue, struct job *job)
{
    struct job **link = &queue->head;
    while (*link && *link != job)
        link = &(*link)->input->next;
    if (!*link)
        return;
    *link = job->input->next;
    if (queue->head)
        scheduler_wake_now(job->jobs->scene->scheduler);
}

void input_queue_collect(struct input_queue *queue)
{
    struct job *job = queue->head;
    if (!job || !job->input->task.done)
        return;
    struct queued_input *input = job->input;
    input_queue_leave(queue, job);
    job->with_worker = false;
    job->answer.status = input->task.status;
    job->answer.error = input->task.error;
    job->answer.progress = input->task.progress;
    if (input->task.status < 0 || !input->after)
        return;
    job->fresh_us = clock_now_us();
    input->after(job);
}

int input_check_caller(struct job *job, struct error *err)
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
    if (job->jobs->queue.head == job) {
        if (input->next_check_us)
            job->fresh_us = scheduler->now_us;
        return input_check_caller(job, err) < 0 ? FAULT_CANCELLED : 1;
    }
    bool is_due = scheduler->now_us >= input->next_check_us;
    /* On the same tick for all, so that a long queue wakes the loop only once. */
    input->next_check_us = (scheduler->now_us / PRESENCE_INTERVAL_US + 1) * PRESENCE_INTERVAL_US;
    scheduler_wake_at(scheduler, input->next_check_us);
    return is_due ? input_check_caller(job, err) : 0;
}

void input_queue_start(struct job *job)
{
    job->with_worker = true;
    driver_submit(job->jobs->queue.driver, &job->input->task);
}
