#include <stdlib.h>
#include <sys/eventfd.h>

#include "server/loop/loop.h"
#include "server/stdio/responder.h"

struct local_responder {
    struct responder responder;
    struct loop *loop;
    int stop_fd;
    struct mcp_options options;
    struct mcp_memory memory;
};

static json_t *respond(struct responder *responder, json_t *message, int cancel_fd)
{
    struct local_responder *local = (struct local_responder *)responder;
    struct mcp_exchange *exchange = mcp_open(&local->options, message, NULL);
    if (!exchange)
        return NULL;
    struct waiter waiter;
    waiter_init(&waiter, cancel_fd);
    for (struct job *job = mcp_next(exchange, NULL), *next; job; job = next) {
        next = mcp_next(exchange, loop_run_job(local->loop, job, &waiter));
        job_free(job);
    }
    json_t *reply = json_incref(mcp_reply(exchange, &(enum mcp_outcome){0}));
    mcp_close(exchange);
    return reply;
}

static int close_loop(struct responder *responder, struct error *err)
{
    struct local_responder *local = (struct local_responder *)responder;
    eventfd_write(local->stop_fd, 1);
    int status = loop_join(local->loop, err);
    if (!loop_is_busy(local->loop)) /* or the process exits without waiting */
        loop_free(local->loop);
    mcp_forget_outlines(&local->memory);
    free(local);
    return status;
}

int local_responder_open(struct responder **out, const struct settings *settings, int stop_fd,
                         struct error *err)
{
    struct local_responder *local = calloc(1, sizeof *local);
    if (!local)
        return error_no_memory(err);
    local->responder = (struct responder){respond, close_loop};
    local->options.picture =
        (struct picture_request){settings_default_view(settings, false), mcp_default_wait()};
    local->options.memory = &local->memory;
    local->options.allows_launch = settings->allow_launch;
    mcp_default_view(&local->options.picture.view);
    if (!settings->control)
        local->options.why_read_only = CONTROL_IS_OFF;
    local->stop_fd = stop_fd;
    int status = loop_start(&local->loop, settings, stop_fd, err);
    if (status < 0)
        free(local);
    else
        *out = &local->responder;
    return status;
}
