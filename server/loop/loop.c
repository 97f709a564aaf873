#include "server/loop/loop.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/thread.h"
#include "server/loop/pipeline.h"

#define IDLE_AFTER_US (10 * US_PER_S)

struct loop {
    struct budget budget;
    struct notices notices;
    struct pipeline pipeline;
    pthread_t thread;
    int stop_fd;
    int status;
    struct error error;
    bool is_busy;

    pthread_mutex_t lock; /* for the rest */
    struct job *inbox, **inbox_end;
    bool ended;
    int64_t touched_us;
};

static struct job *take_inbox(struct loop *loop, bool is_last)
{
    struct pipeline *pipeline = &loop->pipeline;
    bool waits_for_disk = feeds_wait_for_disk(&pipeline->feeds);
    pthread_mutex_lock(&loop->lock);
    struct job *arrivals = loop->inbox;
    loop->inbox = NULL;
    loop->inbox_end = &loop->inbox;
    loop->ended = is_last;
    if (pipeline->feeds.list || pipeline->jobs.list || loop->notices.listener_count)
        loop->touched_us = clock_now_us();
    pipeline->scene.idle = waits_for_disk || clock_now_us() > loop->touched_us + IDLE_AFTER_US;
    pthread_mutex_unlock(&loop->lock);
    return arrivals;
}

static void *run(void *context)
{
    struct loop *loop = context;
    locale_use_c();
    while (loop->status >= 0 && scene_sleep(&loop->pipeline.scene, loop->stop_fd))
        loop->status = pipeline_turn(&loop->pipeline, take_inbox(loop, false), &loop->error);
    eventfd_write(loop->stop_fd, 1);
    loop->is_busy = !pipeline_end(&loop->pipeline, take_inbox(loop, true));
    return NULL;
}

static int open_and_run(struct loop *loop, struct error *err)
{
    struct pipeline *pipeline = &loop->pipeline;
    pipeline->scheduler.wake_fd = eventfd_open(err);
    if (pipeline->scheduler.wake_fd < 0)
        return FAULT_FAILED;
    if (!pipeline->scene.stats)
        return error_no_memory(err);
    int status = pipeline_open(pipeline, loop->stop_fd, err);
    if (status >= 0 && !pipeline->scene.settings->skips_first_grab)
        status = pipeline_turn(pipeline, NULL, err);
    if (status < 0)
        return status;
    pipeline_announce(pipeline);
    return thread_start(&loop->thread, "tilecast-loop", run, loop, err);
}

int loop_start(struct loop **out, const struct settings *settings, int stop_fd, struct error *err)
{
    struct loop *loop = calloc(1, sizeof *loop);
    if (!loop)
        return error_no_memory(err);
    *loop = (struct loop){
        .budget.max_clients = settings->max_clients,
        .notices = NOTICES_INITIALIZER,
        .pipeline.scene = {settings, .budget = &loop->budget, .stats = stats_new(&loop->budget),
                           .notices = &loop->notices},
        .stop_fd = stop_fd,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .inbox_end = &loop->inbox,
        .touched_us = clock_now_us(),
    };
    int status = open_and_run(loop, err);
    if (status < 0) {
        loop_free(loop);
        return status;
    }
    *out = loop;
    return 0;
}

int loop_join(struct loop *loop, struct error *err)
{
    pthread_join(loop->thread, NULL);
    if (loop->status < 0)
        *err = loop->error;
    return loop->status;
}

bool loop_is_busy(const struct loop *loop)
{
    return loop->is_busy;
}

void loop_wait_for_workers(struct loop *loop)
{
    while (loop->is_busy)
        loop->is_busy = !pipeline_end(&loop->pipeline, NULL);
}

void loop_free(struct loop *loop)
{
    pipeline_close(&loop->pipeline);
    free(loop->pipeline.scene.stats);
    notices_free(&loop->notices);
    close(loop->pipeline.scheduler.wake_fd);
    free(loop);
}

struct stats *loop_stats(struct loop *loop)
{
    return loop->pipeline.scene.stats;
}

struct budget *loop_budget(struct loop *loop)
{
    return &loop->budget;
}

struct notices *loop_notices(struct loop *loop)
{
    return &loop->notices;
}

void loop_count_listener(struct loop *loop, int change)
{
    loop->notices.listener_count += change;
    eventfd_write(loop->pipeline.scheduler.wake_fd, 1);
}

void loop_set_holder(struct loop *loop, const struct holder *holder)
{
    loop->pipeline.jobs.are_programs_paused = holder != NULL;
    stats_set_holder(loop_stats(loop), holder ? *holder : (struct holder){0});
    eventfd_write(loop->pipeline.scheduler.wake_fd, 1);
}

void loop_touch(struct loop *loop)
{
    pthread_mutex_lock(&loop->lock);
    int64_t now_us = clock_now_us();
    if (now_us > loop->touched_us + IDLE_AFTER_US)
        eventfd_write(loop->pipeline.scheduler.wake_fd, 1);
    loop->touched_us = now_us;
    pthread_mutex_unlock(&loop->lock);
}

int loop_submit(struct loop *loop, struct job *job, struct caller caller, struct error *err)
{
    if (caller.has_control && job->slot == SLOT_WAITING)
        job->slot = SLOT_CONTROL;
    int status = budget_take_slot(&loop->budget, job->slot, err);
    if (status < 0)
        return status;
    job->admitted_to = &loop->budget;
    job->caller = caller;
    job->submitted_us = clock_now_us();
    pthread_mutex_lock(&loop->lock);
    bool ended = loop->ended;
    if (!ended) {
        job->caller.sleep(job->caller.context);
        *loop->inbox_end = job;
        loop->inbox_end = &job->next;
    }
    pthread_mutex_unlock(&loop->lock);
    if (ended)
        return error_set(err, FAULT_CANCELLED, "the server is stopping");
    eventfd_write(loop->pipeline.scheduler.wake_fd, 1);
    return 0;
}

void waiter_init(struct waiter *waiter, int cancel_fd)
{
    waiter->cancel_fd = cancel_fd;
    sem_init(&waiter->woken, 0, 0);
}

void waiter_wait(struct waiter *waiter)
{
    while (sem_wait(&waiter->woken) < 0)
        continue;
}

static void waiter_sleep(void *context)
{
    (void)context; /* its thread does so in waiter_wait */
}

static void waiter_wake(void *context)
{
    sem_post(&((struct waiter *)context)->woken);
}

static bool waiter_has_left(void *context)
{
    struct pollfd cancelled = {.fd = ((struct waiter *)context)->cancel_fd, .events = POLLIN};
    return poll(&cancelled, 1, 0) > 0;
}

const struct answer *loop_run_job(struct loop *loop, struct job *job, struct waiter *waiter)
{
    struct caller caller = {waiter_sleep, waiter_wake, waiter_has_left, waiter};
    loop_touch(loop);
    int status = loop_submit(loop, job, caller, &job->answer.error);
    if (status < 0)
        job->answer.status = status;
    else
        waiter_wait(waiter);
    return &job->answer;
}
