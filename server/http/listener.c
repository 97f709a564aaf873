#include "server/http/listener.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define FREE_PORT_TRIES 8

/* A server that was killed leaves its socket's file behind. */
static void remove_if_stale(const struct listen_address *address)
{
    struct stat file;
    if (lstat(address->socket.local.sun_path, &file) < 0 || !S_ISSOCK(file.st_mode))
        return;
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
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
    /* On Linux, the file gets the mode that the socket has before it is bound. */
    if (family == AF_UNIX && fchmod(fd, S_IRUSR | S_IWUSR) < 0)
        return -1;
    return bind(fd, &address->socket.any, address->socket_size);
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

/* The socket, or a negative errno value. */
static int listen_on(const struct listen_address *address)
{
    int fd = socket(address->socket.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd >= 0 && bind_address(fd, address) == 0 && listen(fd, SOMAXCONN) == 0)
        return fd;
    int failure = errno;
    close(fd);
    return -failure;
}

static int listen_on_both(struct listener *listener, const struct listen_address *address)
{
    *listener = (struct listener){.fd = listen_on(address), .ipv6_fd = -1, .peer_user_fd = -1};
    if (listener->fd < 0 || !address->also_ipv6.sin6_family)
        return min_int(listener->fd, 0);
    struct listen_address also_ipv6 = {.socket.ipv6 = address->also_ipv6,
                                       .socket_size = sizeof address->also_ipv6};
    also_ipv6.socket.ipv6.sin6_port = htons((uint16_t)bound_port(listener->fd));
    listener->ipv6_fd = listen_on(&also_ipv6);
    /* A machine may lack IPv6. But another program there would get some of our clients. */
    if (listener->ipv6_fd != -EADDRINUSE)
        return 0;
    close(listener->fd);
    return -EADDRINUSE;
}

int listener_open(struct listener *listener, const struct settings *settings, struct error *err)
{
    const struct listen_address *address = &settings->listen;
    int family = address->socket.any.sa_family;
    char place[sizeof listener->url - sizeof "https:///"];
    int status = listen_on_both(listener, address);
    for (int i = 0; i < FREE_PORT_TRIES && status == -EADDRINUSE && address->port == 0; i++)
        status = listen_on_both(listener, address);
    if (status < 0) {
        describe(address, address->port, place, sizeof place);
        return error_set(err, FAULT_FAILED, "cannot listen on %s: %s; choose another with --listen",
                         place, strerror(-status));
    }
    listener->port = bound_port(listener->fd);
    describe(address, listener->port, place, sizeof place);
    if (family == AF_UNIX) {
        listener->path = address->socket.local.sun_path;
        snprintf(listener->url, sizeof listener->url, "unix:%s", place);
    } else {
        snprintf(listener->url, sizeof listener->url, "%s://%s/",
                 settings->tls_cert_pem ? "https" : "http", place);
    }
    return 0;
}

void listener_unlink(struct listener *listener)
{
    if (listener->path)
        unlink(listener->path);
    listener->path = NULL;
}

void listener_close(struct listener *listener)
{
    close(listener->fd);
    close(listener->ipv6_fd);
    close(listener->peer_user_fd);
    listener_unlink(listener);
}
