#include "server/loop/loop.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/loop/channel.h"
#include "server/loop/clip.h"
#include "server/loop/doorbell.h"
#include "server/loop/pipeline.h"

#define IDLE_AFTER_US (10 * US_PER_S)

struct loop {
    struct pipeline pipeline;
    pthread_t thread;
    int stop_fd;
    int status;
    struct error error;
    bool ended_whole;

    pthread_mutex_t lock; /* for the rest */
    struct job *inbox, **inbox_end;
    bool ended;
    int64_t touched_us;
};

static struct job *take_inbox(struct loop *loop, bool for_good)
{
    struct loop_state *state = &loop->pipeline.state;
    pthread_mutex_lock(&loop->lock);
    struct job *arrivals = loop->inbox;
    loop->inbox = NULL;
    loop->inbox_end = &loop->inbox;
    loop->ended = for_good;
    if (state->feeds || state->jobs)
        loop->touched_us = clock_now_us();
    state->idle = clock_now_us() > loop->touched_us + IDLE_AFTER_US;
    pthread_mutex_unlock(&loop->lock);
    return arrivals;
}

/* Sleeps until there is something to do. Returns false if that is to stop. */
static bool sleep_until_needed(struct loop *loop, bool *source_ready)
{
    const struct loop_state *state = &loop->pipeline.state;
    struct source_wakeup wakeup = source_wakeup(state->source);
    struct pollfd fds[] = {
        {.fd = loop->stop_fd, .events = POLLIN},
        {.fd = state->doorbell, .events = POLLIN},
        {.fd = wakeup.fd, .events = POLLIN},
    };
    int64_t due_us = wakeup.due_us < state->due_us ? wakeup.due_us : state->due_us;
    int64_t now_us = clock_now_us(), sleep_us = due_us > now_us ? due_us - now_us : 0;
    struct timespec timeout = {sleep_us / US_PER_S, sleep_us % US_PER_S * 1000};
    ppoll(fds, COUNT_OF(fds), due_us == INT64_MAX ? NULL : &timeout, NULL);
    if (fds[1].revents)
        doorbell_clear(state->doorbell);
    *source_ready = fds[2].revents || clock_now_us() >= wakeup.due_us;
    return !fds[0].revents;
}

static void *run(void *context)
{
    struct loop *loop = context;
    pthread_setname_np(pthread_self(), "tilecast-loop");
    bool source_ready;
    while (loop->status >= 0 && sleep_until_needed(loop, &source_ready)) {
        if (source_ready)
            source_poll(loop->pipeline.state.source);
        loop->status = pipeline_turn(&loop->pipeline, take_inbox(loop, false), &loop->error);
    }
    loop->ended_whole = pipeline_end(&loop->pipeline, take_inbox(loop, true));
    return NULL;
}

static int open_and_run(struct loop *loop, struct error *err)
{
    struct pipeline *pipeline = &loop->pipeline;
    if (pipeline->state.doorbell < 0)
        return error_set(err, -EMFILE, "cannot make an eventfd: too many open files");
    if (!pipeline->state.stats)
        return error_no_memory(err);
    int status = pipeline_open(pipeline, loop->stop_fd, err);
    if (status < 0)
        return status;
    status = pipeline_turn(pipeline, NULL, err);
    if (status < 0)
        return status;
    pipeline_announce(pipeline);
    int failure = pthread_create(&loop->thread, NULL, run, loop);
    return failure ? error_set(err, -failure, "cannot start a thread: %s", strerror(failure)) : 0;
}

int loop_start(struct loop **out, const struct settings *settings, int stop_fd, struct error *err)
{
    struct loop *loop = malloc(sizeof *loop);
    if (!loop)
        return error_no_memory(err);
    *loop = (struct loop){
        .pipeline.state.settings = settings,
        .pipeline.state.stats = stats_new(),
        .pipeline.state.doorbell = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .stop_fd = stop_fd,
        .inbox_end = &loop->inbox,
        .touched_us = clock_now_us(),
    };
    pthread_mutex_init(&loop->lock, NULL);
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

bool loop_ended_whole(const struct loop *loop)
{
    return loop->ended_whole;
}

void loop_free(struct loop *loop)
{
    pipeline_close(&loop->pipeline);
    stats_free(loop->pipeline.state.stats);
    if (loop->pipeline.state.doorbell >= 0)
        close(loop->pipeline.state.doorbell);
    pthread_mutex_destroy(&loop->lock);
    free(loop);
}

struct stats *loop_stats(struct loop *loop)
{
    return loop->pipeline.state.stats;
}

void loop_touch(struct loop *loop)
{
    pthread_mutex_lock(&loop->lock);
    int64_t now_us = clock_now_us();
    if (now_us > loop->touched_us + IDLE_AFTER_US)
        doorbell_ring(loop->pipeline.state.doorbell);
    loop->touched_us = now_us;
    pthread_mutex_unlock(&loop->lock);
}

static bool is_stream(const struct job *job)
{
    return job->kind == JOB_STREAM || job->kind == JOB_MJPEG;
}

static enum seat seat_of(const struct job *job)
{
    return is_stream(job) ? SEAT_STREAM : SEAT_WAITING;
}

static int take_seat(struct loop *loop, struct job *job, struct error *err)
{
    const struct settings *settings = loop->pipeline.state.settings;
    if (!is_stream(job) && !wait_is_asked(&job->wait))
        return 0;
    job->seated = stats_take_seat(loop_stats(loop), seat_of(job), settings->max_clients);
    if (!job->seated)
        return error_set(err, -EBUSY,
                         "%d streams and waiting requests are open, which is the limit: try again "
                         "later, or raise --max-clients",
                         settings->max_clients);
    return 0;
}

int loop_submit(struct loop *loop, struct job *job, struct error *err)
{
    int status = take_seat(loop, job, err);
    if (status < 0)
        return status;
    job->progress.submitted_us = clock_now_us();
    pthread_mutex_lock(&loop->lock);
    bool ended = loop->ended;
    if (!ended) {
        job->caller.sleep(job->caller.context);
        *loop->inbox_end = job;
        loop->inbox_end = &job->progress.next;
    }
    pthread_mutex_unlock(&loop->lock);
    if (ended)
        return error_set(err, -ECANCELED, "the server is stopping");
    doorbell_ring(loop->pipeline.state.doorbell);
    return 0;
}

void loop_release(struct loop *loop, struct job *job)
{
    subscriber_close(job->subscriber);
    clip_free(job->clip);
    picture_file_unref(&job->file);
    json_decref(job->json);
    if (job->seated)
        stats_leave_seat(loop_stats(loop), seat_of(job));
}
