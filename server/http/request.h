/* One HTTP request, from its head to the end of its reply. All of it runs on the HTTP thread. */
#pragma once

#include <microhttpd.h>

#include "server/http/route.h"
#include "server/loop/loop.h"
#include "server/mcp/last_pictures.h"

#define PARAMETERS_MAX 32

/* What all requests share. */
struct http_context {
    const struct settings *settings;
    struct loop *loop;
    int peer_user_fd; /* the listener's */
    char *content_policy;
    size_t body_reserved_bytes[2];         /* of all requests together, by `has_control` */
    struct request *paced;                 /* the streams that have a bandwidth estimator */
    struct last_pictures last_pictures[2]; /* of MCP, by `has_control` */
    atomic_int request_count;
};

struct request {
    struct http_context *http;
    struct MHD_Connection *connection;
    const char *method, *path;
    char host[272]; /* with any port; empty if HTTP/1.0 names none */
    const struct route *route;
    char methods[32]; /* that its path takes, for the Allow header */
    int coding;       /* an enum coding, for the reply */
    bool has_control; /* it carries the control token */
    bool settled, probed, replied;
    int fault; /* below 0 once it is known to fail */
    struct error error;

    const char *used_parameters[PARAMETERS_MAX];
    int used_count;

    struct bytes body;
    size_t body_reserved_bytes; /* what is set aside for it */
    struct job *job;            /* once it has gone to the loop */
    struct estimator *estimator;
    struct request *next_paced;
    struct mcp_exchange *mcp;
    struct zstd_body *zstd;        /* if that is its coding */
    struct reply_body *page;       /* if a clip goes out as one */
    struct reply_body *reply_body; /* borrowed: the outermost of the job's and those two */
};

/* NULL if it is absent. */
const char *request_header(const struct request *request, const char *name);

/* A parameter_lookup, whose context is the request. `name` must be a constant text. */
const char *request_parameter(void *context, const char *name);

/* Lists the parameters that nothing has looked up, as far as they fit, safe for a header. */
void request_list_ignored(const struct request *request, char *out, size_t capacity);

/* The query, with its "?", or an empty text. It is safe for a header. The caller frees it. */
char *request_query(const struct request *request);

bool request_is(const struct request *request, const char *method);
/* GET or HEAD. */
bool request_only_reads(const struct request *request);
/* POST or PUT. */
bool request_has_body(const struct request *request);
int request_socket(const struct request *request);

/* Whether its client has closed the connection. The context is the request. */
bool request_has_left(void *context);

/* Takes the job, which is NULL if memory ran out, and hands it to the loop. The route's `finish`
 * runs once that has answered without an error. */
int request_submit(struct request *request, struct job *job, struct error *err);
