#include "server/stdio/call_queue.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/thread.h"
#include "server/api/report.h"
#include "server/commands/interruption.h"

#define QUEUED_MAX 1024

struct call_queue {
    struct responder *responder;
    pthread_t thread;
    int cancel_fd; /* readable once the running request is cancelled */
    int status;
    struct error error;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    struct mcp_batch ring[QUEUED_MAX]; /* the first is running */
    size_t first, count;
    bool is_cancelled, is_finishing;
};

int stdio_send(json_t *reply, struct error *err)
{
    flockfile(stdout);
    bool failed = reply && (json_dumpf(reply, stdout, REPORT_DUMP_FLAGS) < 0 || puts("") < 0 ||
                            fflush(stdout) != 0);
    int code = errno;
    funlockfile(stdout);
    json_decref(reply);
    return failed
               ? error_set(err, FAULT_FAILED, "cannot write to standard output: %s", strerror(code))
               : 0;
}

/* It is called with the lock, and releases it meanwhile. Returns the reply, or NULL. */
static json_t *run_message(struct call_queue *queue, json_t *message)
{
    queue->is_cancelled = false;
    eventfd_read(queue->cancel_fd, &(eventfd_t){0});
    pthread_mutex_unlock(&queue->lock);
    /* A batch within a batch is no message. */
    json_t *reply = json_is_object(message)
                        ? queue->responder->respond(queue->responder, message, queue->cancel_fd)
                        : mcp_answer_at_once(json_null(), CONTROL_IS_OFF);
    pthread_mutex_lock(&queue->lock);
    if (!queue->is_cancelled)
        return reply;
    json_decref(reply);
    return NULL;
}

/* Likewise, for the batch at the front, which it then removes. */
static void run_batch(struct call_queue *queue)
{
    struct mcp_batch *batch = &queue->ring[queue->first];
    json_t *reply = NULL;
    while (mcp_batch_next(batch, reply) && queue->status == 0 && !interruption_came())
        reply = run_message(queue, batch->current);
    reply = json_incref(mcp_batch_reply(batch));
    mcp_batch_free(batch);
    queue->first = (queue->first + 1) % QUEUED_MAX;
    queue->count--;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    if (reply)
        queue->status = stdio_send(reply, &queue->error);
    pthread_mutex_lock(&queue->lock);
}

static void *run(void *context)
{
    struct call_queue *queue = context;
    pthread_mutex_lock(&queue->lock);
    while (queue->count > 0 || !queue->is_finishing) {
        if (queue->count > 0)
            run_batch(queue);
        else
            pthread_cond_wait(&queue->changed, &queue->lock);
    }
    pthread_mutex_unlock(&queue->lock);
    return NULL;
}

int call_queue_start(struct call_queue **out, struct responder *responder, struct error *err)
{
    struct call_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return error_no_memory(err);
    *queue = (struct call_queue){.responder = responder,
                                 .cancel_fd = eventfd_open(err),
                                 .lock = PTHREAD_MUTEX_INITIALIZER,
                                 .changed = PTHREAD_COND_INITIALIZER};
    int status = queue->cancel_fd < 0
                     ? FAULT_FAILED
                     : thread_start(&queue->thread, "tilecast-calls", run, queue, err);
    if (status < 0) {
        close(queue->cancel_fd);
        free(queue);
        return status;
    }
    *out = queue;
    return 0;
}

void call_queue_add(struct call_queue *queue, const json_t *message)
{
    json_t *copy = json_deep_copy(message); /* so that the two threads share no reference counts */
    struct mcp_batch batch = mcp_batch_of(copy);
    json_decref(copy);
    pthread_mutex_lock(&queue->lock);
    while (queue->count >= QUEUED_MAX)
        pthread_cond_wait(&queue->changed, &queue->lock);
    queue->ring[(queue->first + queue->count++) % QUEUED_MAX] = batch;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
}

void call_queue_cancel(struct call_queue *queue, const json_t *id)
{
    pthread_mutex_lock(&queue->lock);
    for (size_t i = 0; i < queue->count; i++) {
        struct mcp_batch *batch = &queue->ring[(queue->first + i) % QUEUED_MAX];
        if (json_equal(json_object_get(batch->current, "id"), id)) {
            queue->is_cancelled = true;
            eventfd_write(queue->cancel_fd, 1);
        }
        for (size_t j = json_array_size(batch->waiting); j-- > 0;) {
            if (json_equal(json_object_get(json_array_get(batch->waiting, j), "id"), id))
                json_array_remove(batch->waiting, j);
        }
    }
    pthread_mutex_unlock(&queue->lock);
}

int call_queue_finish(struct call_queue *queue, struct error *err)
{
    pthread_mutex_lock(&queue->lock);
    queue->is_finishing = true;
    pthread_cond_broadcast(&queue->changed);
    pthread_mutex_unlock(&queue->lock);
    pthread_join(queue->thread, NULL);
    int status = queue->status;
    if (status < 0)
        *err = queue->error;
    close(queue->cancel_fd);
    free(queue);
    return status;
}
