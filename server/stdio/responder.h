/* Whoever answers the messages of `tilecast mcp`. */
#pragma once

#include "server/mcp/exchange.h"
#include "server/settings/settings.h"

#define CONTROL_IS_OFF "control is off: start tilecast mcp with --control"

struct responder {
    /* The caller takes the reply. It is NULL if the message takes none. */
    json_t *(*respond)(struct responder *responder, const struct bytes *message);
    /* Once `stop_fd` is readable. */
    void (*close)(struct responder *responder);
};

/* The settings must outlive it. */
typedef int responder_opener(struct responder **out, const struct settings *settings, int stop_fd,
                             struct error *err);

/* A capture loop in this process, with no socket. */
responder_opener own_loop_open;

/* The server at --url. */
responder_opener bridge_open;
