/* The table of routes. It drives the dispatch, the reading of queries and /openapi.json. */
#pragma once

#include "server/http/handlers.h"

enum access {
    ACCESS_TOKEN,
    ACCESS_CONTROL, /* the control token, as a bearer, and no foreign page */
    ACCESS_OPEN,
    ACCESS_PAGE, /* a file of the viewer, which is open too, and takes any query */
};

struct route {
    const char *method; /* GET, which includes HEAD, POST or PUT. A path has a row for each. */
    const char *path;
    const char *id, *summary; /* for OpenAPI */
    /* A media type, or the name of a JSON schema in openapi.json. NULL for a 204. */
    const char *reply;
    unsigned takes; /* the groups of its parameters, which are read before `start` */
    /* Replies, submits a job or returns an error. */
    route_start *start;
    /* Replies with the answer to the job, or submits another. */
    route_finish *finish;
    /* Replies to a job that has failed. NULL for the usual error. */
    route_finish *fail;
    enum access access;
    const char *body;      /* the name of a request body in openapi.json, or NULL */
    size_t body_max_bytes; /* 0 for the limit that suits a picture */
    int highest_coding;    /* an enum coding */
    bool has_etag;         /* the view's pixels alone decide its reply */
    bool is_endless;       /* a stream, which counts against --max-clients */
};

/* Ends with a zeroed one. The viewer's scripts and styles are not listed. */
extern const struct route routes[];

/* Sets the request's route. FAULT_NO_ROUTE if there is none, and FAULT_WRONG_METHOD if it takes
 * another method. */
int routes_find(struct request *request, struct error *err);
