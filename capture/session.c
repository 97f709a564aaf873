/* Tells from the environment which display is meant. */
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "capture/source.h"

/* The process that listens there: 0 if it is outside our namespace, and -1 for none. */
static pid_t listener_of(const char *path, bool is_abstract)
{
    struct sockaddr_un address = {AF_UNIX};
    snprintf(address.sun_path + is_abstract, sizeof address.sun_path - 1, "%s", path);
    size_t size =
        offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address.sun_path + is_abstract);
    struct ucred peer = {.pid = -1};
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return -1;
    if (connect(fd, (struct sockaddr *)&address, (socklen_t)size) == 0)
        getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer});
    close(fd);
    return peer.pid;
}

static pid_t listener_of_x11(const char *display)
{
    if (*display != ':')
        return -1;
    char path[64];
    snprintf(path, sizeof path, "/tmp/.X11-unix/X%ld", strtol(display + 1, NULL, 10));
    pid_t pid = listener_of(path, true);
    return pid < 0 ? listener_of(path, false) : pid;
}

const char *source_of_session(void)
{
    const char *name = getenv("WAYLAND_DISPLAY"), *x11 = getenv("DISPLAY");
    const char *folder = getenv("XDG_RUNTIME_DIR");
    if (!name || !*name)
        return "x11";
    if (!x11 || !*x11)
        return "wayland";
    char path[sizeof(struct sockaddr_un)];
    snprintf(path, sizeof path, "%s%s%s", *name == '/' || !folder ? "" : folder,
             *name == '/' ? "" : "/", name);
    pid_t compositor = listener_of(path, false);
    /* A variable that has outlived its compositor, as in a container, does not hide an X display.
     */
    if (compositor < 0)
        return "x11";
    /* A compositor makes the sockets of its own Xwayland. */
    return listener_of_x11(x11) == compositor ? "wayland" : "auto";
}
