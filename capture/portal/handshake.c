/* The calls that lead to a session of the portal, and what their answers hold. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "capture/portal/portal.h"

/* With the restore token, a restart asks the user nothing. There is one for viewing and one for
 * control, in $XDG_STATE_HOME/tilecast. */
static bool find_path(bool controls, char path[PATH_MAX])
{
    const char *state = getenv("XDG_STATE_HOME"), *home = getenv("HOME");
    bool has_state = state && *state == '/';
    return (has_state || home) &&
           snprintf(path, PATH_MAX, "%s%s/tilecast/portal-%s-token", has_state ? state : home,
                    has_state ? "" : "/.local/state", controls ? "control" : "view") < PATH_MAX;
}

static void restore_token_read(struct portal *portal)
{
    char path[PATH_MAX];
    FILE *file = find_path(portal->controls, path) ? fopen(path, "re") : NULL;
    if (!file || fscanf(file, " %127[0-9A-Za-z_-]", portal->token) != 1)
        portal->token[0] = '\0';
    if (file)
        fclose(file);
}

/* An empty one removes the file. */
static void restore_token_write(const struct portal *portal, const char *token)
{
    char path[PATH_MAX], part[PATH_MAX + 8];
    if (!find_path(portal->controls, path))
        return;
    if (!*token) {
        unlink(path);
        return;
    }
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    snprintf(part, sizeof part, "%s.XXXXXX", path);
    int fd = mkostemp(part, O_CLOEXEC);
    if (fd < 0 || dprintf(fd, "%s\n", token) < 0 || rename(part, path) < 0) {
        log_to(portal->log, "warning: cannot write %s, so the next start will ask again: %s", path,
               strerror(errno));
        unlink(part);
    }
    if (fd >= 0)
        close(fd);
}

#define SCREEN_CAST "org.freedesktop.portal.ScreenCast"
#define MONITORS 1
#define CURSOR_HIDDEN 1
#define CURSOR_AS_METADATA 4
#define UNTIL_REVOKED 2
#define CANCELLED 1

enum step {
    ASK_CURSOR_MODES,
    CREATE_SESSION,
    SELECT_DEVICES,
    SELECT_SOURCES,
    REQUEST_CLIPBOARD,
    START,
    OPEN_PIPEWIRE,
};

static int on_reply(sd_bus_message *reply, void *context, sd_bus_error *unused);

static void fail(struct portal *portal, const char *cause)
{
    portal->stage = PORTAL_FAILED;
    error_describe(&portal->why, "the desktop portal cannot share the screen: %s", cause);
}

#define CALL(interface, method, ...)                                                               \
    sd_bus_call_method_async(portal->bus, NULL, PORTAL_NAME, PORTAL_PATH, interface, method,       \
                             on_reply, portal, __VA_ARGS__)

static int call(struct portal *portal)
{
    const char *main = portal->controls ? REMOTE_DESKTOP : SCREEN_CAST, *session = portal->session;
    const char *token = portal->token;
    /* The count of a dictionary leaves out its last entries, where they do not apply. */
    int persisting = 1 + (*token != '\0');
    switch (portal->step) {
    case ASK_CURSOR_MODES:
        return CALL("org.freedesktop.DBus.Properties", "Get", "ss", SCREEN_CAST,
                    "AvailableCursorModes");
    case CREATE_SESSION:
        return CALL(main, "CreateSession", "a{sv}", 2, "handle_token", "s", "create",
                    "session_handle_token", "s", "tilecast");
    case SELECT_DEVICES:
        return CALL(main, "SelectDevices", "oa{sv}", session, 2 + persisting, "handle_token", "s",
                    "devices", "types", "u", REMOTE_KEYBOARD | REMOTE_POINTER, "persist_mode", "u",
                    UNTIL_REVOKED, "restore_token", "s", token);
    case SELECT_SOURCES:
        return CALL(SCREEN_CAST, "SelectSources", "oa{sv}", session,
                    4 + (portal->controls ? 0 : persisting), "handle_token", "s", "sources",
                    "types", "u", MONITORS, "multiple", "b", 1, "cursor_mode", "u",
                    portal->cursor_mode, "persist_mode", "u", UNTIL_REVOKED, "restore_token", "s",
                    token);
    case REQUEST_CLIPBOARD:
        return CALL(REMOTE_CLIPBOARD, "RequestClipboard", "oa{sv}", session, 0);
    case START:
        portal->stage = PORTAL_ASKING;
        return CALL(main, "Start", "osa{sv}", session, "", 1, "handle_token", "s", "start");
    default:
        return CALL(SCREEN_CAST, "OpenPipeWireRemote", "oa{sv}", session, 0);
    }
}

static void go_to(struct portal *portal, int step)
{
    bool is_for_control = step == SELECT_DEVICES || step == REQUEST_CLIPBOARD;
    portal->step = step + (is_for_control && !portal->controls);
    if (step == CREATE_SESSION)
        restore_token_read(portal);
    int status = call(portal);
    if (status < 0)
        fail(portal, strerror(-status));
}

void handshake_begin(struct portal *portal)
{
    portal->stage = PORTAL_PREPARING;
    portal->controls = portal->wants_control;
    go_to(portal, ASK_CURSOR_MODES);
}

static void on_error(struct portal *portal, const sd_bus_error *error)
{
    if (portal->step == REQUEST_CLIPBOARD) {
        go_to(portal, START);
    } else if (portal->step == CREATE_SESSION && portal->controls) {
        portal->controls = false; /* some portals only show */
        go_to(portal, CREATE_SESSION);
    } else {
        fail(portal, error->message ? error->message : error->name);
        if (*portal->token && strstr(error->name, "InvalidArg")) {
            restore_token_write(portal, "");
            portal->why = (struct error){0}; /* the next attempt will ask the user */
        }
    }
}

/* The other steps go on with their responses. */
static int on_reply(sd_bus_message *reply, void *context, sd_bus_error *unused)
{
    (void)unused;
    struct portal *portal = context;
    uint32_t modes = 0;
    int fd;
    if (portal->stage != PORTAL_PREPARING && portal->stage != PORTAL_ASKING)
        return 1;
    if (sd_bus_message_get_error(reply)) {
        on_error(portal, sd_bus_message_get_error(reply));
    } else if (sd_bus_message_read(reply, "v", "u", &modes) > 0) {
        portal->cursor_mode = modes & CURSOR_AS_METADATA ? CURSOR_AS_METADATA : CURSOR_HIDDEN;
        go_to(portal, CREATE_SESSION);
    } else if (sd_bus_message_read(reply, "h", &fd) > 0) {
        portal->pipewire_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
        portal->stage = PORTAL_GRANTED;
    } else if (portal->step == REQUEST_CLIPBOARD && !*sd_bus_message_get_signature(reply, true)) {
        go_to(portal, START);
    }
    return 1;
}

static int take_stream_entry(void *context, const char *key, sd_bus_message *message)
{
    struct rect *logical = &((struct logical_monitor *)context)->logical;
    if (strcmp(key, "position") == 0)
        return sd_bus_message_read(message, "v", "(ii)", &logical->x, &logical->y);
    if (strcmp(key, "size") == 0)
        return sd_bus_message_read(message, "v", "(ii)", &logical->width, &logical->height);
    return 0;
}

static int take_streams(struct grant *grant, sd_bus_message *message)
{
    if (sd_bus_message_enter_container(message, 'v', "a(ua{sv})") <= 0)
        return 0;
    sd_bus_message_enter_container(message, 'a', "(ua{sv})");
    for (int right = 0; sd_bus_message_enter_container(message, 'r', "ua{sv}") > 0;) {
        struct logical_monitor monitor = {.logical.x = INT32_MIN};
        uint32_t node = 0;
        sd_bus_message_read(message, "u", &node);
        portal_read_entries(message, &monitor, take_stream_entry);
        sd_bus_message_exit_container(message);
        grant->has_positions = monitor.logical.x != INT32_MIN;
        monitor.logical.x = grant->has_positions ? monitor.logical.x : right;
        right = monitor.logical.x + monitor.logical.width;
        snprintf(monitor.physical.name, sizeof monitor.physical.name, "monitor-%d",
                 grant->monitor_count);
        if (grant->monitor_count < MONITORS_MAX) {
            grant->granted[grant->monitor_count] = monitor.logical;
            grant->nodes[grant->monitor_count] = node;
            grant->monitors[grant->monitor_count++] = monitor;
        }
    }
    sd_bus_message_exit_container(message);
    return sd_bus_message_exit_container(message);
}

static int take_result(void *context, const char *key, sd_bus_message *message)
{
    struct portal *portal = context;
    const char *text;
    int flag;
    if (strcmp(key, "streams") == 0)
        return take_streams(&portal->grant, message);
    if (strcmp(key, "devices") == 0)
        return sd_bus_message_read(message, "v", "u", &portal->grant.devices);
    if (strcmp(key, "clipboard_enabled") == 0 &&
        sd_bus_message_read(message, "v", "b", &flag) > 0) {
        portal->grant.has_clipboard = flag;
        return 1;
    }
    if (strcmp(key, "restore_token") == 0 && sd_bus_message_read(message, "v", "s", &text) > 0) {
        restore_token_write(portal, text);
        portal->has_token = true;
        return 1;
    }
    /* It was meant to be an object path, and stays a string. */
    if (strcmp(key, "session_handle") != 0 || (sd_bus_message_read(message, "v", "s", &text) <= 0 &&
                                               sd_bus_message_read(message, "v", "o", &text) <= 0))
        return 0;
    snprintf(portal->session, sizeof portal->session, "%s", text);
    return 1;
}

void handshake_on_response(struct portal *portal, sd_bus_message *signal)
{
    uint32_t response = CANCELLED;
    if (portal->stage != PORTAL_PREPARING && portal->stage != PORTAL_ASKING)
        return;
    sd_bus_message_read(signal, "u", &response);
    portal_read_entries(signal, portal, take_result);
    if (response == CANCELLED)
        portal->stage = PORTAL_REFUSED;
    else if (response != 0 && portal->step != START)
        fail(portal, "its backend gave no session");
    else if (response != 0 || (portal->step == START && portal->grant.monitor_count == 0))
        portal->stage = PORTAL_ENDED;
    else
        go_to(portal, portal->step + 1);
}
