/* One row of the table of routes. */
#pragma once

#include <string.h>

#include "base/error.h"

struct request;
struct answer;

enum access {
    ACCESS_TOKEN,
    ACCESS_OPEN,
    ACCESS_PAGE, /* a file of the viewer, which is open too */
};

struct route {
    const char *path;
    const char *method; /* GET, which includes HEAD, or POST */
    enum access access;
    /* Replies, submits a job or returns an error. */
    int (*start)(struct request *request, struct error *err);
    /* Replies with the answer to the job. */
    void (*finish)(struct request *request, const struct answer *answer);
    size_t body_max_bytes; /* 0 for the limit that suits a picture */
    int highest_coding;    /* an enum coding */
};

/* For the Allow header. */
static inline const char *route_methods(const struct route *route)
{
    return strcmp(route->method, "GET") == 0 ? "GET, HEAD, OPTIONS" : "POST, OPTIONS";
}
