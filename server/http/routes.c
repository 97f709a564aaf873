#include "server/http/routes.h"

#include <errno.h>
#include <string.h>

#include "server/http/metrics.h"
#include "server/http/pages.h"
#include "server/http/pictures.h"
#include "server/http/status.h"
#include "server/http/streams.h"
#include "server/values/values.h"

const struct route routes[] = {
    {"/", "GET", ACCESS_PAGE, pages_send_file, NULL},
    {"/wall", "GET", ACCESS_PAGE, pages_send_file, NULL},
    {"/wall.json", "GET", ACCESS_TOKEN, pages_send_wall_list, NULL},
    {"/snapshot.png", "GET", ACCESS_TOKEN, pictures_start_png, pictures_finish_tagged},
    {"/snapshot.jpg", "GET", ACCESS_TOKEN, pictures_start_jpeg, pictures_finish_tagged},
    {"/snapshot", "GET", ACCESS_TOKEN, pictures_start_jpeg, pictures_finish_tagged},
    {"/changes", "GET", ACCESS_TOKEN, pictures_start_changes, pictures_finish},
    {"/diff", "POST", ACCESS_TOKEN, pictures_start_diff, pictures_finish},
    {"/diff.png", "POST", ACCESS_TOKEN, pictures_start_diff_png, pictures_finish},
    {"/histogram", "GET", ACCESS_TOKEN, pictures_start_histogram, pictures_finish_tagged},
    {"/segments.png", "GET", ACCESS_TOKEN, pictures_start_segments, pictures_finish_tagged},
    {"/screen", "GET", ACCESS_TOKEN, pictures_start_screen, pictures_finish},
    {"/stream", "GET", ACCESS_TOKEN, streams_start_tiles, streams_finish_tiles},
    {"/stream.mjpg", "GET", ACCESS_TOKEN, streams_start_mjpeg, streams_finish_mjpeg},
    {"/replay", "GET", ACCESS_TOKEN, streams_start_replay, streams_finish_replay},
    {"/stats", "GET", ACCESS_TOKEN, status_send_stats, NULL},
    {"/metrics", "GET", ACCESS_TOKEN, metrics_send, NULL},
    {"/healthz", "GET", ACCESS_OPEN, status_send_health, NULL},
    {0},
};

static const struct route viewer_file = {NULL, "GET", ACCESS_PAGE, pages_send_file, NULL};

static const struct route *route_at(const char *path)
{
    for (const struct route *route = routes; route->path; route++) {
        if (strcmp(route->path, path) == 0)
            return route;
    }
    return pages_have(path) ? &viewer_file : NULL;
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
    /* The URL that we print ends in a slash, and scripts add a route that starts with one. */
    while (strncmp(request->path, "//", 2) == 0)
        request->path++;
    if (strcmp(request->path, "/") == 0 && follow_action(request, err) < 0)
        return -EINVAL;
    const struct route *route = request->route = route_at(request->path);
    if (!route)
        return error_set(err, -ENOENT,
                         "there is no such route: try /, /snapshot.png, /stream or /stats");
    bool head_of_get = request_is(request, "HEAD") && strcmp(route->method, "GET") == 0;
    if (request_is(request, route->method) || head_of_get || request_is(request, "OPTIONS"))
        return 0;
    return error_set(err, -EBADRQC, "%s takes %s requests", request->path, route->method);
}
