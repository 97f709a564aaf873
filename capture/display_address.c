#include "capture/display_address.h"

#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

void x11_socket_path(const char *name, char out[SOCKET_NAME_BYTES])
{
    const char *colon = strrchr(name, ':');
    bool is_local = colon == name ||
                    (colon && (strncmp(name, "unix:", 5) == 0 || strncmp(name, "unix/", 5) == 0));
    *out = '\0';
    if (is_local)
        snprintf(out, SOCKET_NAME_BYTES, X11_SOCKET_PREFIX "%d", atoi(colon + 1));
}

void wayland_socket_path(const char *name, const char *runtime_dir, char out[SOCKET_NAME_BYTES])
{
    bool is_path = *name == '/';
    if (snprintf(out, SOCKET_NAME_BYTES, "%s%s%s", is_path || !runtime_dir ? "" : runtime_dir,
                 is_path ? "" : "/", name) >= SOCKET_NAME_BYTES)
        *out = '\0';
}

static int connect_to(const char *path, bool is_abstract, int flags)
{
    struct sockaddr_un address = {AF_UNIX};
    size_t length = strlen(path);
    memcpy(address.sun_path + is_abstract, path, length);
    socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length + 1);
    int fd = length ? socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0) : -1;
    if (fd < 0 || connect(fd, (struct sockaddr *)&address, size) == 0)
        return fd;
    close(fd);
    return -1;
}

int x11_socket_connect(const char *name, int flags)
{
    char path[SOCKET_NAME_BYTES];
    x11_socket_path(name, path);
    int fd = connect_to(path, true, flags);
    return fd < 0 ? connect_to(path, false, flags) : fd;
}

/* Closes `fd`, and gives the process at its other end: 0 if that is outside our namespace. With
 * no socket it gives -1. */
static pid_t take_peer(int fd)
{
    struct ucred peer = {.pid = -1};
    if (fd >= 0) {
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
        close(fd);
    }
    return peer.pid;
}

const char *source_of_session(const char *x11_name, const char *wayland_name)
{
    if (!wayland_name || !*wayland_name)
        return "x11";
    if (!x11_name || !*x11_name)
        return "wayland";
    char path[SOCKET_NAME_BYTES];
    wayland_socket_path(wayland_name, getenv("XDG_RUNTIME_DIR"), path);
    pid_t compositor = take_peer(connect_to(path, false, SOCK_NONBLOCK));
    /* The variable may have outlived its compositor, as in a container. */
    if (compositor < 0)
        return "x11";
    /* A compositor makes the sockets of its own Xwayland. */
    return take_peer(x11_socket_connect(x11_name, SOCK_NONBLOCK)) == compositor ? "wayland"
                                                                                : "auto";
}
