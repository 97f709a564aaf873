#include "input/wayland/xwayland.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "capture/programs/procfs.h"

#define SEARCH_EVERY_US US_PER_S

static bool is_client_of(pid_t pid, const char *socket_path)
{
    char folder[SOCKET_NAME_BYTES], name[SOCKET_NAME_BYTES], path[2 * SOCKET_NAME_BYTES];
    procfs_getenv(pid, "XDG_RUNTIME_DIR", folder, sizeof folder);
    procfs_getenv(pid, "WAYLAND_DISPLAY", name, sizeof name);
    snprintf(path, sizeof path, "%s/%s", folder, *name ? name : "wayland-0");
    return strcmp(*name == '/' ? name : path, socket_path) == 0;
}

/* Compositors give Xwayland its display as the first argument. */
static bool find_display(int fd, char *out, size_t size)
{
    struct sockaddr_un compositor = {0};
    if (getpeername(fd, (struct sockaddr *)&compositor, &(socklen_t){sizeof compositor - 1}) < 0)
        return false;
    pid_t pid = 0;
    while ((pid = procfs_find("Xwayland", pid)) && !is_client_of(pid, compositor.sun_path)) {
    }
    procfs_first_argument(pid, out, size);
    return *out == ':';
}

bool xwayland_is_running(struct xwayland *xwayland, const struct seat_options *options, int fd)
{
    struct session *x11 = &xwayland->x11;
    if (x11->conn.xcb) {
        x11_has_recovered(&x11->conn);
        session_await(x11, 0, NULL, NULL);
        if (x11_is_lost(&x11->conn))
            x11_connection_close(&x11->conn);
    }
    if (!x11->conn.xcb && clock_now_us() >= xwayland->searched_us + SEARCH_EVERY_US) {
        *x11 = (struct session){.options = options, .name = xwayland->name};
        if (find_display(fd, xwayland->name, sizeof xwayland->name))
            session_open(x11, &(struct error){0});
        xwayland->searched_us = clock_now_us();
    }
    return x11->conn.xcb;
}

int xwayland_sync(struct xwayland *xwayland, struct error *err)
{
    /* It reads from the compositor once before each reply, and a read ends at a keymap. */
    for (int i = 0; i < 2; i++)
        session_sync(&xwayland->x11);
    return x11_is_lost(&xwayland->x11.conn) ? 0 : session_check(&xwayland->x11, err);
}
