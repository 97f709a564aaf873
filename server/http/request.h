/* One HTTP request, from its head to the end of its reply. All of it runs on the HTTP thread. */
#pragma once

#include <microhttpd.h>

#include "server/loop/loop.h"
#include "server/mcp/exchange.h"

/* It bounds a request's head, and is how much of a stream goes out at once. */
#define CONNECTION_MEMORY_BYTES ((size_t)128 << 10)

/* What all requests share. */
struct http_context {
    const struct settings *settings;
    struct loop *loop;
    struct control_thread *control_thread; /* NULL with no control token */
    int peer_user_fd;                      /* the listener's */
    char *content_policy;
    size_t body_reserved_bytes[2];     /* of all requests together, by `has_control` */
    struct request *paced;             /* the streams that have a bandwidth estimator */
    struct mcp_memory mcp_memories[2]; /* by `has_control` */
    atomic_int request_count;
};

/* A header field or a query parameter. The texts are libmicrohttpd's. */
struct pair {
    const char *name;
    const char *value; /* NULL for a parameter with no "=" */
};

struct request {
    struct http_context *http;
    struct MHD_Connection *connection;
    const char *method, *path;
    struct pair *headers, *query; /* in their order, up to a zeroed one */
    char host[272];               /* with any port; empty if HTTP/1.0 names none */
    const struct route *route;
    char methods[32]; /* that its path takes, for the Allow header */
    int coding;       /* an enum coding, for the reply */
    bool has_control; /* it carries the control token */
    bool is_complete; /* all of it has been read */
    bool probed;      /* by request_has_left */
    bool replied;
    bool is_upgraded; /* to a WebSocket, so the connection ends when it is resumed */
    int fault;        /* below 0 once it is known to fail */
    struct error error;

    bool is_alias; /* it named its route as /?action=NAME */
    struct parameters params;

    struct bytes body;
    size_t body_reserved_bytes; /* what is set aside for it */
    struct job *job;            /* once it has gone to the loop */
    struct estimator *estimator;
    struct request *next_paced;
    struct mcp_exchange *mcp;
    struct step_record step;
    struct zstd_body *zstd;        /* if that is its coding */
    struct reply_body *page;       /* if a clip goes out as one */
    struct reply_body *reply_body; /* borrowed: the outermost of the job's and those two */
};

/* NULL if it is absent. */
const char *request_header(const struct request *request, const char *name);

/* Checks what HTTP/1.1 asks of a head, and libmicrohttpd lets pass. Sets the headers, the query and
 * the host, and makes the path one that starts at the root. FAULT_HEAD_TOO_LARGE if it leaves the
 * library no room for the head of a reply. */
int request_read_head(struct request *request, const char *version, struct error *err);

bool request_announces_body(const struct request *request);

/* Bodies have a limit for each and a limit for all. This reserves room for the stated length:
 * FAULT_BODY_TOO_LARGE if it is too large, FAULT_BUSY if just now. */
int request_expect_body(struct request *request, struct error *err);

/* Past a limit it drops the body, and sets the request's fault. A body that keeps coming earns its
 * connection more time. */
void request_append_body(struct request *request, const char *data, size_t size);
void request_free_body(struct request *request);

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
