/* What the routes do. routes.h says when `start` and `finish` functions are called. */
#pragma once

#include "server/http/request.h"

typedef int route_start(struct request *request, struct error *err);
typedef void route_finish(struct request *request, const struct answer *answer);

/* pictures.c: one reply about the screen as it is. */
route_start pictures_start_snapshot, pictures_start_changes, pictures_start_diff,
    pictures_start_histogram, pictures_start_segments, pictures_start_screen;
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

/* control.c: the mouse, the keyboard and the clipboard. */
route_start control_start_input, control_start_copy, control_start_paste;
route_finish control_finish_copy, control_finish_paste;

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
