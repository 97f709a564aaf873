/* Where the server listens: HOST:PORT, [IPV6]:PORT, PORT or unix:PATH. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/error.h"

struct listen_address {
    char host[256]; /* as it was typed, without brackets; empty for a Unix socket */
    int port;       /* 0 picks a free one */

    /* Ready for bind, once it is resolved. socket.any.sa_family tells which one holds. */
    union {
        struct sockaddr any;
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
        struct sockaddr_un local;
    } socket;
    socklen_t socket_size;
    struct sockaddr_in6 also_ipv6; /* of a name that has both kinds of address; else zeroed */
};

/* As the parsers of values.h. It looks no name up. */
int listen_address_parse(const char *name, const char *text, struct listen_address *out,
                         struct error *err);

/* Fills in the socket address. The IPv6 address beside it is no less private. */
int listen_address_resolve(struct listen_address *address, struct error *err);

/* Whether a resolved address is out of other machines' reach: loopback, or a Unix socket. */
bool listen_address_is_private(const struct listen_address *address);
