/* Asks a tilecast server, over plain HTTP. */
#pragma once

#include "server/settings/listen_address.h"

struct question {
    const struct listen_address *address; /* resolved */
    const char *token;                    /* or NULL */
    const char *method_and_path;
    const char *headers; /* whole lines */
    const char *body;    /* or NULL */
    int patience_s;      /* until the head of the reply; later reads wait without limit */
    int cancel_fds[2];   /* it gives up, and hangs up, once either is readable; -1 for none */
};

/* Returns the socket, in which the body is left: it ends with the connection. */
int ask_server(const struct question *question, int *http_status, struct error *err);
