/* The table of routes, and their handlers. It drives dispatch, queries and /openapi.json. */
#pragma once

#include "server/http/request.h"

typedef int route_start(struct request *request, struct error *err);
typedef void route_finish(struct request *request, const struct answer *answer);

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
    bool is_upgrade;       /* it answers with 101 */
    bool is_endless;       /* a stream, which counts against --max-clients */
};

/* Ends with a zeroed one. The viewer's scripts and styles are not listed. */
extern const struct route routes[];

/* Sets the request's route. FAULT_NO_ROUTE if there is none, and FAULT_WRONG_METHOD if it takes
 * another method. */
int routes_find(struct request *request, struct error *err);

/* pictures.c: one reply about the screen as it is. */
route_start pictures_start_snapshot, pictures_start_changes, pictures_start_diff,
    pictures_start_colours, pictures_start_screen, pictures_start_find;
route_finish pictures_finish;

/* The image format that the route and its `compression` ask for. */
enum file_format pictures_format(const struct request *request);

/* streams.c: replies of no known length. */
route_start streams_start_tiles, streams_start_mjpeg, streams_start_replay,
    streams_start_replay_page;
route_finish streams_finish_tiles, streams_finish_mjpeg, streams_finish_replay,
    streams_finish_replay_page;

/* At the end of any request: frees what it has had as a stream. */
void streams_release(struct request *request);

/* stream_posts.c: what clients add to streams. */
#define MARK_BODY_MAX_BYTES 4096 /* with room for what an editor or `echo` puts around the text */
route_start receipt_take, mark_start;
route_finish mark_finish;

/* steps.c: what requests add to a recording's timeline. An event ends as a mark does. */
#define EVENT_MAX_MB 8
route_start steps_start_event;

/* Makes a step of a job that is a batch, a wait or a comparison, unless it has mark=0. */
void steps_start_record(struct request *request, struct job *job);

/* control.c: the mouse and the keyboard. */
route_start control_start_input, control_start_programs;

/* clipboard.c */
route_start clipboard_start_get, clipboard_start_put;
route_finish clipboard_finish_get, clipboard_finish_put;

/* upgrade.c: the WebSocket that carries a person's input. */
route_start upgrade_start;

/* mcp.c: the Model Context Protocol. The second is for a job that has failed too. */
route_start mcp_route_start;
route_finish mcp_route_continue;

/* monitoring.c: these need nothing of the loop, so they answer while a display is frozen. */
route_start monitoring_send_stats, monitoring_send_metrics, monitoring_send_health;

/* pages.c: the viewer and the wall. From /wall/, the page's relative links would lead astray. */
route_start pages_send_file, pages_redirect_wall, pages_send_wall_list;
bool pages_have(const char *path);

/* openapi.c */
route_start openapi_send;
