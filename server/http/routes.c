#include "server/http/routes.h"

#include <string.h>

#include "server/api/text.h"
#include "server/http/negotiation.h"
#include "server/http/query.h"

#define PICTURE (PARAMS_VIEW | PARAMS_AFTER | PARAMS_WAIT)
#define DIFF (PICTURE | PARAMS_DIFF | PARAMS_SCORE | PARAMS_UNTIL_MATCH)
#define FIND (PICTURE | PARAMS_UNTIL_FOUND | PARAMS_FIND)
#define REACTION (PARAMS_VIEW | PARAMS_REACT | PARAMS_WAIT)
#define RUNS_BATCH                                                                                 \
    control_start_input, pictures_finish, .access = ACCESS_CONTROL, .body = "Actions",             \
                                          .body_max_bytes = (size_t)BATCH_MAX_MB << 20

// clang-format off
const struct route routes[] = {
    {"GET", "/", "getViewer", "The viewer.", "text/html",
     PARAMS_ALIAS, pages_send_file, .access = ACCESS_PAGE, .highest_coding = CODING_GZIP},
    {"GET", "/wall", "getWall", "A grid of the --wall servers.", "text/html",
     0, pages_send_file, .access = ACCESS_PAGE, .highest_coding = CODING_GZIP},
    {"GET", "/openapi.json", "getDescription", "This description.", "application/json",
     0, openapi_send, .access = ACCESS_PAGE},
    {"GET", "/wall.json", "getWallList", "The --wall servers.", "Wall",
     0, pages_send_wall_list},

    {"GET", "/snapshot.png", "getPng", "The screen now, as a PNG.", "image/png",
     PICTURE | PARAMS_PNG, pictures_start_snapshot, pictures_finish, .has_etag = true},
    {"GET", "/snapshot.jpg", "getJpeg", "The screen now, as a JPEG.", "image/jpeg",
     PICTURE | PARAMS_JPEG, pictures_start_snapshot, pictures_finish, .has_etag = true},
    {"GET", "/snapshot", "getSnapshot", "The same as /snapshot.jpg, as ustreamer names it.", "image/jpeg",
     PICTURE | PARAMS_JPEG, pictures_start_snapshot, pictures_finish, .has_etag = true},
    {"GET", "/changes", "getChanges", "Rectangles that cover every change since a sequence number.", "Changes",
     PICTURE | PARAMS_CHANGES, pictures_start_changes, pictures_finish},
    {"POST", "/diff", "postDiff", "How the view differs from a baseline.", "Diff",
     DIFF, pictures_start_diff, pictures_finish, .body = "Baseline"},
    {"POST", "/diff.png", "postDiffPng", "The difference from a baseline, as an image.", "image/png",
     DIFF | PARAMS_DIFF_IMAGE, pictures_start_diff, pictures_finish, .body = "Baseline"},
    {"GET", "/histogram", "getHistogram", "The view's colours, counted.", "Histogram",
     PICTURE | PARAMS_COLOURS, pictures_start_colours, pictures_finish, .has_etag = true},
    {"GET", "/segments.png", "getSegments", "Each pixel's colour class, as a palette PNG.", "image/png",
     PICTURE | PARAMS_COLOURS, pictures_start_colours, pictures_finish, .has_etag = true},
    {"GET", "/screen", "getScreen", "The monitors, the windows and the pointer.", "Screen",
     0, pictures_start_screen, pictures_finish},

    {"POST", "/find", "postFind", "Where a small picture is in the view.", "Matches",
     FIND | PARAMS_SCORE, pictures_start_find, pictures_finish, .body = "Image"},
    {"GET", "/elements", "getElements", "The visible elements of the accessibility tree.", "Elements",
     FIND | PARAMS_ELEMENTS, pictures_start_find, pictures_finish, .access = ACCESS_CONTROL},
    {"GET", "/windows", "getWindows", "The windows. Here, title only filters them.", "Windows",
     FIND | PARAMS_WINDOWS, pictures_start_find, pictures_finish},

    {"GET", "/stream", "getStream", "The endless lossless stream of docs/format.md.", "application/x-tilecast",
     PARAMS_VIEW | PARAMS_RATE | PARAMS_STREAM, streams_start_tiles, streams_finish_tiles,
     .highest_coding = CODING_ZSTD, .is_endless = true},
    {"POST", "/stream", "postStream", "The same, going on from a picture that the client holds.", "application/x-tilecast",
     PARAMS_VIEW | PARAMS_RATE | PARAMS_STREAM, streams_start_tiles, streams_finish_tiles,
     .body = "HeldPicture", .body_max_bytes = 256 << 10, .highest_coding = CODING_ZSTD, .is_endless = true},
    {"POST", "/receipt", "postReceipt", "Says when the parts of a stream arrived.", NULL,
     0, receipt_take, .body = "Receipt", .body_max_bytes = 8192},
    {"GET", "/stream.mjpg", "getMjpeg", "An endless series of JPEG images.", "multipart/x-mixed-replace",
     PARAMS_VIEW | PARAMS_RATE | PARAMS_JPEG | PARAMS_MJPEG, streams_start_mjpeg, streams_finish_mjpeg,
     .is_endless = true},
    {"GET", "/replay", "getReplay", "The recent past of the default view, as a finite stream.", "application/x-tilecast",
     PARAMS_REPLAY, streams_start_replay, streams_finish_replay, .highest_coding = CODING_ZSTD},
    {"GET", "/replay.html", "getReplayPage", "The same as /replay, as one page that plays by itself.", "text/html",
     PARAMS_REPLAY, streams_start_replay_page, streams_finish_replay_page},
    {"POST", "/mark", "postMark", "Puts a label on the present moment, in streams and in the replay.", "Mark",
     0, mark_start, mark_finish, .body = "Label", .body_max_bytes = MARK_BODY_MAX_BYTES},
    {"POST", "/event", "postEvent", "Puts an event, such as a test's failure, among a recording's steps.", "Mark",
     0, steps_start_event, mark_finish, .access = ACCESS_CONTROL,
     .body = "Event", .body_max_bytes = (size_t)EVENT_MAX_MB << 20},

    {"POST", "/input", "postInput", "Runs a batch of actions.", "Performed",
     PARAMS_VIEW | PARAMS_INPUT, RUNS_BATCH},
    {"POST", "/input.png", "postInputPng", "Runs a batch, and gives a PNG once the screen has responded.", "image/png",
     REACTION | PARAMS_INPUT | PARAMS_PNG, RUNS_BATCH},
    {"POST", "/input.jpg", "postInputJpeg", "Runs a batch, and gives a JPEG once the screen has responded.", "image/jpeg",
     REACTION | PARAMS_INPUT | PARAMS_JPEG, RUNS_BATCH},
    {"GET", "/control", "getControlSocket", "The WebSocket for a person's input, of docs/http.md.", NULL,
     0, upgrade_start, .access = ACCESS_OPEN, .is_upgrade = true},
    {"GET", "/programs", "getPrograms", "The programs that launch has started.", "Programs",
     0, control_start_programs, pictures_finish, .access = ACCESS_CONTROL},
    {"GET", "/clipboard", "getClipboard", "The text on the clipboard, or its PNG if Accept names that.", "text/plain",
     PARAMS_CLIPBOARD, clipboard_start_get, clipboard_finish_get, .access = ACCESS_CONTROL},
    {"PUT", "/clipboard", "putClipboard", "Puts text or a PNG on the clipboard.", "Copied",
     PARAMS_CLIPBOARD, clipboard_start_put, clipboard_finish_put, .access = ACCESS_CONTROL,
     .body = "Clipboard", .body_max_bytes = (size_t)CLIPBOARD_MAX_MB << 20},
    {"POST", "/mcp", "postMcp", "The Model Context Protocol.", "application/json",
     REACTION, mcp_route_start, mcp_route_continue, mcp_route_continue,
     .body = "Message", .body_max_bytes = MCP_MESSAGE_MAX_BYTES},

    {"GET", "/stats", "getStats", "What the server is doing.", "Stats",
     0, monitoring_send_stats},
    {"GET", "/metrics", "getMetrics", "The figures of /stats, for Prometheus.", "text/plain",
     0, monitoring_send_metrics},
    {"GET", "/healthz", "getHealth", "The source is online.", "Health",
     0, monitoring_send_health, .access = ACCESS_OPEN},
    {0},
};
// clang-format on

static const struct route viewer_file = {"GET", .start = pages_send_file, .access = ACCESS_PAGE,
                                         .highest_coding = CODING_GZIP};
static const struct route wall_folder = {"GET", .start = pages_redirect_wall,
                                         .access = ACCESS_PAGE};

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
    text_append(request->methods, sizeof request->methods, "%s, ",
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
    text_append(request->methods, sizeof request->methods, "OPTIONS");
}

/* mjpg-streamer spells its routes as /?action=NAME. */
static int follow_action(struct request *request, struct error *err)
{
    static const char *const paths[] = {"/snapshot.jpg", "/stream.mjpg"};
    int alias, status = field_read_text(parameter_find("action", PARAMS_ALIAS), "action",
                                        query_get(request, "action"), &alias, err);
    request->is_alias = status > 0;
    if (request->is_alias)
        request->path = paths[alias];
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
