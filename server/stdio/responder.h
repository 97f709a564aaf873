/* Whoever answers the messages of `tilecast mcp`. */
#pragma once

#include "server/mcp/exchange.h"
#include "server/settings/settings.h"

#define CONTROL_IS_OFF "control is off: start tilecast mcp with --control"

struct responder {
    /* Answers one message, or gives up once `cancel_fd` is readable, which may be -1. The caller
     * takes the reply, which is NULL if there is none. Two threads may call it at once. */
    json_t *(*respond)(struct responder *responder, json_t *message, int cancel_fd);
    /* Returns the error that ended its work early, if one did. */
    int (*close)(struct responder *responder, struct error *err);
};

/* The settings must outlive it. It gives up on all once the eventfd `stop_fd` is signalled, and
 * signals that if it cannot go on. */
typedef int responder_opener(struct responder **out, const struct settings *settings, int stop_fd,
                             struct error *err);

/* A capture loop in this process, with no socket. */
responder_opener local_responder_open;

/* The server at --url. */
responder_opener remote_responder_open;
