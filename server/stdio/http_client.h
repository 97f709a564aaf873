/* Posts to another tilecast through libcurl, by HTTP, HTTPS or a Unix socket. */
#pragma once

#include "base/bytes.h"
#include "server/settings/urls.h"

struct http_client {
    struct server_url server;
    char *target;      /* the path and the query */
    const char *token; /* or NULL */
    int stop_fd;       /* once it is readable, every request gives up */
};

struct http_header {
    const char *name, *value; /* one with no value is left out */
};

/* Call it once, before the process has other threads. */
int http_client_load(struct error *err);

/* Returns the HTTP status, and appends the body to `reply`. `headers` ends with a zeroed one. It
 * hangs up once `cancel_fd` is readable, which may be -1. Safe from any thread. */
int http_client_post(const struct http_client *client, const struct http_header *headers,
                     const char *body, int cancel_fd, struct bytes *reply, struct error *err);
