#include <poll.h>
#include <semaphore.h>
#include <stdlib.h>

#include "server/loop/loop.h"
#include "server/stdio/responder.h"

struct own_loop {
    struct responder responder;
    struct loop *loop;
    struct mcp_options options;
    struct last_pictures last_pictures;
    sem_t answered;
    int cancel_fd; /* of the call that is running */
};

static void stay_awake(void *context)
{
    (void)context;
}

static void wake(void *context)
{
    sem_post(&((struct own_loop *)context)->answered);
}

static bool has_left(void *context)
{
    struct pollfd cancelled = {.fd = ((struct own_loop *)context)->cancel_fd, .events = POLLIN};
    return poll(&cancelled, 1, 0) > 0;
}

/* Takes the job, and gives the next. */
static struct job *run(struct own_loop *own, struct mcp_exchange *exchange, struct job *job)
{
    struct answer refusal = {0};
    struct caller caller = {stay_awake, wake, has_left, own};
    loop_touch(own->loop);
    refusal.status = loop_submit(own->loop, job, caller, &refusal.error);
    while (refusal.status == 0 && sem_wait(&own->answered) < 0)
        continue;
    struct job *next = mcp_next(exchange, refusal.status < 0 ? &refusal : job_answer(job));
    job_free(job);
    return next;
}

static json_t *respond(struct responder *responder, json_t *message, int cancel_fd)
{
    struct own_loop *own = (struct own_loop *)responder;
    struct mcp_exchange *exchange = mcp_open(&own->options, message, NULL);
    if (!exchange)
        return NULL;
    for (struct job *job = mcp_next(exchange, NULL); job;) {
        own->cancel_fd = cancel_fd;
        job = run(own, exchange, job);
    }
    json_t *reply = json_incref(mcp_reply(exchange, &(enum mcp_outcome){0}));
    mcp_close(exchange);
    return reply;
}

static void close_loop(struct responder *responder)
{
    struct own_loop *own = (struct own_loop *)responder;
    loop_join(own->loop, &(struct error){0});
    if (loop_ended_whole(own->loop))
        loop_free(own->loop);
    free(own);
}

int own_loop_open(struct responder **out, const struct settings *settings, int stop_fd,
                  struct error *err)
{
    struct own_loop *own = calloc(1, sizeof *own);
    if (!own)
        return error_no_memory(err);
    own->responder = (struct responder){respond, close_loop};
    own->options.picture =
        (struct picture_request){settings_default_view(settings, false), mcp_default_wait()};
    own->options.last_pictures = &own->last_pictures;
    mcp_default_view(&own->options.picture.view);
    if (!settings->control)
        own->options.why_read_only = CONTROL_IS_OFF;
    sem_init(&own->answered, 0, 0);
    int status = loop_start(&own->loop, settings, stop_fd, err);
    if (status < 0)
        free(own);
    else
        *out = &own->responder;
    return status;
}
