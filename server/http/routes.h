/* The table of routes. docs/openapi.json describes the same ones. */
#pragma once

#include "server/http/request.h"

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
    void (*finish)(struct request *request);
};

/* Ends with a zeroed one. The viewer's scripts and styles are not listed. */
extern const struct route routes[];

/* Sets the request's route. -ENOENT if there is none, and -EBADRQC if it takes another method. */
int routes_find(struct request *request, struct error *err);

/* For the Allow header. */
const char *route_methods(const struct route *route);
