#include "server/http/routes.h"

#include <stdio.h>
#include <string.h>

#include "server/api/values.h"
#include "server/http/control.h"
#include "server/http/marks.h"
#include "server/http/mcp.h"
#include "server/http/metrics.h"
#include "server/http/negotiation.h"
#include "server/http/pacing.h"
#include "server/http/pages.h"
#include "server/http/pictures.h"
#include "server/http/status.h"
#include "server/http/streams.h"

const struct route routes[] = {
    {"/", "GET", ACCESS_PAGE, .start = pages_send_file},
    {"/wall", "GET", ACCESS_PAGE, .start = pages_send_file},
    {"/openapi.json", "GET", ACCESS_PAGE, .start = pages_send_file},
    {"/wall.json", "GET", ACCESS_TOKEN, .start = pages_send_wall_list},
    {"/snapshot.png", "GET", ACCESS_TOKEN, pictures_start_png, .finish = pictures_finish_tagged},
    {"/snapshot.jpg", "GET", ACCESS_TOKEN, pictures_start_jpeg, .finish = pictures_finish_tagged},
    {"/snapshot", "GET", ACCESS_TOKEN, pictures_start_jpeg, .finish = pictures_finish_tagged},
    {"/changes", "GET", ACCESS_TOKEN, pictures_start_changes, .finish = pictures_finish},
    {"/diff", "POST", ACCESS_TOKEN, pictures_start_diff, .finish = pictures_finish},
    {"/diff.png", "POST", ACCESS_TOKEN, pictures_start_diff_png, .finish = pictures_finish},
    {"/histogram", "GET", ACCESS_TOKEN, pictures_start_histogram, .finish = pictures_finish_tagged},
    {"/segments.png", "GET", ACCESS_TOKEN, pictures_start_segments,
     .finish = pictures_finish_tagged},
    {"/screen", "GET", ACCESS_TOKEN, pictures_start_screen, .finish = pictures_finish},
    {"/stream", "GET", ACCESS_TOKEN, streams_start_tiles, streams_finish_tiles,
     .highest_coding = CODING_ZSTD, .is_endless = true},
    {"/receipt", "POST", ACCESS_TOKEN, pacing_take_receipt,
     .body_max_bytes = RECEIPT_BODY_MAX_BYTES},
    {"/stream.mjpg", "GET", ACCESS_TOKEN, streams_start_mjpeg, streams_finish_mjpeg,
     .is_endless = true},
    {"/replay", "GET", ACCESS_TOKEN, streams_start_replay, streams_finish_replay,
     .highest_coding = CODING_ZSTD},
    {"/replay.html", "GET", ACCESS_TOKEN, streams_start_replay_page,
     .finish = streams_finish_replay_page},
    {"/mark", "POST", ACCESS_TOKEN, marks_start, marks_finish,
     .body_max_bytes = MARK_BODY_MAX_BYTES},
    {"/input", "POST", ACCESS_CONTROL, control_start_input, pictures_finish,
     .body_max_bytes = INPUT_BODY_MAX_BYTES},
    {"/input.png", "POST", ACCESS_CONTROL, control_start_png, pictures_finish,
     .body_max_bytes = INPUT_BODY_MAX_BYTES},
    {"/input.jpg", "POST", ACCESS_CONTROL, control_start_jpeg, pictures_finish,
     .body_max_bytes = INPUT_BODY_MAX_BYTES},
    {"/clipboard", "GET", ACCESS_CONTROL, control_start_paste, .finish = control_finish_paste},
    {"/clipboard", "PUT", ACCESS_CONTROL, control_start_copy, control_finish_copy,
     .body_max_bytes = CLIPBOARD_BODY_MAX_BYTES},
    {"/mcp", "POST", ACCESS_TOKEN, mcp_route_start, mcp_route_continue, mcp_route_continue,
     .body_max_bytes = MCP_MESSAGE_MAX_BYTES},
    {"/stats", "GET", ACCESS_TOKEN, .start = status_send_stats},
    {"/metrics", "GET", ACCESS_TOKEN, .start = metrics_send},
    {"/healthz", "GET", ACCESS_OPEN, .start = status_send_health},
    {0},
};

static const struct route viewer_file = {NULL, "GET", ACCESS_PAGE, .start = pages_send_file};

static const struct route wall_folder = {NULL, "GET", ACCESS_PAGE, .start = pages_redirect_wall};

static bool is_at(const struct route *route, const char *path)
{
    size_t length = strlen(route->path);
    return strncmp(route->path, path, length) == 0 &&
           (!path[length] || (strcmp(path + length, "/") == 0 && route->access != ACCESS_PAGE));
}

static bool takes_method(const struct route *route, const struct request *request)
{
    return request_is(request, route->method) || request_is(request, "OPTIONS") ||
           (request_is(request, "HEAD") && strcmp(route->method, "GET") == 0);
}

static void consider(struct request *request, const struct route *route)
{
    size_t length = strlen(request->methods);
    snprintf(request->methods + length, sizeof request->methods - length, "%s, ",
             strcmp(route->method, "GET") == 0 ? "GET, HEAD" : route->method);
    if (!request->route || takes_method(route, request))
        request->route = route;
}

static void find_route(struct request *request)
{
    for (const struct route *route = routes; route->path; route++) {
        if (is_at(route, request->path))
            consider(request, route);
    }
    if (strcmp(request->path, "/wall/") == 0)
        consider(request, &wall_folder);
    if (!request->route && pages_have(request->path))
        consider(request, &viewer_file);
    size_t length = strlen(request->methods);
    snprintf(request->methods + length, sizeof request->methods - length, "OPTIONS");
}

/* mjpg-streamer spells its routes as /?action=NAME. */
static int follow_action(struct request *request, struct error *err)
{
    static const char *const actions[] = {"snapshot", "stream", NULL};
    static const char *const paths[] = {"/snapshot.jpg", "/stream.mjpg"};
    int action;
    int status =
        value_choice("action", request_parameter(request, "action"), actions, &action, err);
    if (status > 0)
        request->path = paths[action];
    return status;
}

int routes_find(struct request *request, struct error *err)
{
    if (request_is(request, "OPTIONS") && strcmp(request->path, "*") == 0)
        request->path = "/";
    /* The URL that we print ends in a slash, and scripts add a route that starts with one. */
    while (strncmp(request->path, "//", 2) == 0)
        request->path++;
    if (strcmp(request->path, "/") == 0 && follow_action(request, err) < 0)
        return FAULT_INVALID;
    find_route(request);
    const struct route *route = request->route;
    if (!route)
        return error_set(err, FAULT_NO_ROUTE,
                         "there is no such route: try /, /snapshot.png, /stream or /stats");
    if (takes_method(route, request))
        return 0;
    return error_set(err, FAULT_WRONG_METHOD, "%s takes %s requests", request->path, route->method);
}
