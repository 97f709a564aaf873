/* One row of the table of routes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"

struct request;
struct answer;

enum access {
    ACCESS_TOKEN,
    ACCESS_CONTROL, /* the control token, as a bearer, and no foreign page */
    ACCESS_OPEN,
    ACCESS_PAGE, /* a file of the viewer, which is open too */
};

struct route {
    const char *path;
    const char *method; /* GET, which includes HEAD, POST or PUT. A path has a row for each. */
    enum access access;
    /* Replies, submits a job or returns an error. */
    int (*start)(struct request *request, struct error *err);
    /* Replies with the answer to the job, or submits another. */
    void (*finish)(struct request *request, const struct answer *answer);
    /* Replies to a job that has failed. NULL for the usual error. */
    void (*fail)(struct request *request, const struct answer *answer);
    size_t body_max_bytes; /* 0 for the limit that suits a picture */
    int highest_coding;    /* an enum coding */
    bool is_endless;       /* a stream, which counts against --max-clients */
};
