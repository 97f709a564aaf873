/* Xwayland stamps each event with the time at which it gets round to it, which after a new keymap
 * or on a busy machine is much later. X programs judge double clicks and auto-repeat by those
 * stamps. So a seat also connects to Xwayland, to ask it questions. It sends no input there. */
#include <string.h>

#include "capture/programs/procfs.h"
#include "input/wayland/client.h"
#include "input/x11/windows.h"

#define SEARCH_EVERY_US US_PER_S

static bool is_client_of(pid_t pid, const char *socket_path)
{
    char folder[SOCKET_NAME_BYTES], name[SOCKET_NAME_BYTES], path[SOCKET_NAME_BYTES];
    procfs_getenv(pid, "XDG_RUNTIME_DIR", folder, sizeof folder);
    procfs_getenv(pid, "WAYLAND_DISPLAY", name, sizeof name);
    wayland_socket_path(*name ? name : WAYLAND_DEFAULT_NAME, folder, path);
    return *path && strcmp(path, socket_path) == 0;
}

static void observe(void *programs, const xcb_generic_event_t *event)
{
    programs_observe(programs, event);
}

/* It looks for the process, since to connect to $DISPLAY could make the compositor start one.
 * Compositors give Xwayland its display as the first argument. */
static void search(struct wayland_client *client)
{
    struct sockaddr_un compositor = wayland_socket(client);
    pid_t pid = procfs_find("Xwayland", 0);
    while (pid && !is_client_of(pid, compositor.sun_path))
        pid = procfs_find("Xwayland", pid);
    procfs_first_argument(pid, client->xwayland_name, sizeof client->xwayland_name);
    client->xwayland = (struct x11_client){.options = client->options,
                                           .name = client->xwayland_name,
                                           .observe = observe,
                                           .context = &client->x11_programs};
    client->x11_programs = (struct x11_programs){&client->xwayland};
    if (*client->xwayland_name == ':')
        x11_client_open(&client->xwayland, &(struct error){0});
    client->xwayland_searched_us = clock_now_us();
}

/* False too if it does not admit us. */
static bool has_xwayland(struct wayland_client *client)
{
    struct x11_connection *conn = &client->xwayland.conn;
    if (conn->xcb) {
        x11_has_recovered(conn);
        x11_client_await(&client->xwayland, 0, NULL, NULL);
        if (x11_is_lost(conn))
            x11_connection_close(conn);
    }
    if (!conn->xcb && clock_now_us() >= client->xwayland_searched_us + SEARCH_EVERY_US)
        search(client);
    return conn->xcb;
}

int xwayland_sync(struct wayland_client *client, struct error *err)
{
    if (!has_xwayland(client))
        return 0;
    /* The compositor may have answered us before it wrote to Xwayland, but not twice. */
    int status = wayland_sync(client, err);
    if (status < 0)
        return status;
    /* Xwayland reads from the compositor once before each reply, and a read ends at a keymap. */
    for (int i = 0; i < 2; i++)
        x11_client_sync(&client->xwayland);
    return x11_is_lost(&client->xwayland.conn) ? 0 : x11_client_check(&client->xwayland, err);
}

bool xwayland_has_pointer(struct wayland_client *client)
{
    return has_xwayland(client) && window_under_pointer(&client->xwayland.conn);
}

int xwayland_await_programs(struct seat *seat, int64_t until_us, struct error *err)
{
    struct wayland_client *client = (struct wayland_client *)seat;
    return has_xwayland(client)
               ? programs_await_pointed(&client->x11_programs, XCB_NONE, until_us, err)
               : 0;
}

void xwayland_await_drop(struct seat *seat)
{
    struct wayland_client *client = (struct wayland_client *)seat;
    if (has_xwayland(client))
        await_end_of_drag(&client->xwayland);
}

pid_t xwayland_pointed_process(struct seat *seat)
{
    struct wayland_client *client = (struct wayland_client *)seat;
    return has_xwayland(client) ? process_under_pointer(&client->xwayland.conn) : 0;
}
