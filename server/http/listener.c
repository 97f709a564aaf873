#include "server/http/listener.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A server that was killed leaves its socket's file behind. */
static void remove_if_stale(const struct listen_address *address)
{
    struct stat file;
    if (lstat(address->socket.local.sun_path, &file) < 0 || !S_ISSOCK(file.st_mode))
        return;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (probe < 0)
        return;
    if (connect(probe, &address->socket.any, address->socket_size) < 0 && errno == ECONNREFUSED)
        unlink(address->socket.local.sun_path);
    close(probe);
}

static int bind_address(int fd, const struct listen_address *address)
{
    const int on = 1, off = 0;
    int family = address->socket.any.sa_family;
    if (family == AF_UNIX)
        remove_if_stale(address);
    else
        setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (family == AF_INET6)
        setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
    mode_t mask = umask(S_IXUSR | S_IRWXG | S_IRWXO);
    int status = bind(fd, &address->socket.any, address->socket_size);
    umask(mask);
    return status;
}

static void describe(const struct listen_address *address, int port, char *out, size_t capacity)
{
    if (address->socket.any.sa_family == AF_UNIX)
        snprintf(out, capacity, "%s", address->socket.local.sun_path);
    else if (strchr(address->host, ':'))
        snprintf(out, capacity, "[%s]:%d", address->host, port);
    else
        snprintf(out, capacity, "%s:%d", address->host, port);
}

static int bound_port(int fd)
{
    struct listen_address bound = {.socket_size = sizeof bound.socket};
    getsockname(fd, &bound.socket.any, &bound.socket_size);
    return ntohs(bound.socket.any.sa_family == AF_INET6 ? bound.socket.ipv6.sin6_port
                                                        : bound.socket.ipv4.sin_port);
}

int listener_open(struct listener *listener, const struct settings *settings, struct error *err)
{
    const struct listen_address *address = &settings->listen;
    int family = address->socket.any.sa_family;
    char place[sizeof listener->url - sizeof "https:///"];
    int fd = socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || bind_address(fd, address) < 0 || listen(fd, SOMAXCONN) < 0) {
        int failure = errno;
        if (fd >= 0)
            close(fd);
        describe(address, address->port, place, sizeof place);
        return error_set(err, -EIO, "cannot listen on %s: %s; choose another with --listen", place,
                         strerror(failure));
    }
    *listener = (struct listener){.fd = fd};
    describe(address, bound_port(fd), place, sizeof place);
    if (family == AF_UNIX) {
        listener->path = address->socket.local.sun_path;
        snprintf(listener->url, sizeof listener->url, "unix:%s", place);
    } else {
        snprintf(listener->url, sizeof listener->url, "%s://%s/",
                 settings->tls_cert_pem ? "https" : "http", place);
    }
    return 0;
}

void listener_close(struct listener *listener)
{
    if (listener->fd >= 0)
        close(listener->fd);
    if (listener->path)
        unlink(listener->path);
}
