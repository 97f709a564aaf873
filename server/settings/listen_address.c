#include "server/settings/listen_address.h"

#include <netdb.h>
#include <stdio.h>
#include <string.h>

#include "server/api/text.h"
#include "server/api/values.h"

static bool parse_unix(struct span path, struct listen_address *out)
{
    if (path.length == 0 || path.length >= sizeof out->socket.local.sun_path)
        return false;
    out->socket.local.sun_family = AF_UNIX;
    memcpy(out->socket.local.sun_path, path.start, path.length);
    out->socket_size = sizeof out->socket.local;
    return true;
}

static bool parse_host(struct span host, struct listen_address *out)
{
    if (span_skip(&host, "[")) {
        if (host.length == 0 || host.start[--host.length] != ']')
            return false;
    } else if (strcspn(host.start, ":/ ") < host.length) {
        return false;
    }
    if (host.length == 0 || host.length >= sizeof out->host)
        return false;
    snprintf(out->host, sizeof out->host, "%.*s", (int)host.length, host.start);
    return true;
}

int listen_address_parse(const char *name, const char *text, struct listen_address *out,
                         struct error *err)
{
    struct span span = span_trimmed(text);
    if (span_skip(&span, "unix:")) {
        *out = (struct listen_address){0};
        if (!parse_unix(span, out))
            return value_refuse(err, name, text, "unix:PATH with a path of 1 to %zu bytes",
                                sizeof out->socket.local.sun_path - 1);
        return 1;
    }
    *out = (struct listen_address){.host = "127.0.0.1"};
    const char *colon = strrchr(span.start, ':');
    if ((colon && !parse_host((struct span){span.start, (size_t)(colon - span.start)}, out)) ||
        value_int(name, colon ? colon + 1 : text, 0, UINT16_MAX, &out->port, err) < 0)
        return value_refuse(err, name, text,
                            "PORT (0 to 65535), HOST:PORT such as 0.0.0.0:8080, [::1]:PORT or "
                            "unix:PATH");
    return 1;
}

static void find_ipv6(struct listen_address *address, const struct addrinfo *found)
{
    /* Not every hosts file says so, and curl and browsers do not look there. */
    if (strcasecmp(address->host, "localhost") == 0)
        address->also_ipv6 =
            (struct sockaddr_in6){.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
    for (; found && !address->also_ipv6.sin6_family; found = found->ai_next) {
        const struct sockaddr_in6 *also_ipv6 = (const struct sockaddr_in6 *)found->ai_addr;
        if (found->ai_family == AF_INET6 &&
            (IN6_IS_ADDR_LOOPBACK(&also_ipv6->sin6_addr) || !listen_address_is_private(address)))
            address->also_ipv6 = *also_ipv6;
    }
}

int listen_address_resolve(struct listen_address *address, struct error *err)
{
    if (!address->host[0])
        return 0;
    char port[16];
    snprintf(port, sizeof port, "%d", address->port);
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    struct addrinfo *found;
    int status = getaddrinfo(address->host, port, &hints, &found);
    if (status != 0)
        return error_set(err, FAULT_FAILED, "cannot find the address of %s: %s", address->host,
                         gai_strerror(status));
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    if (chosen->ai_family != AF_INET)
        chosen = found;
    memcpy(&address->socket, chosen->ai_addr, chosen->ai_addrlen);
    address->socket_size = chosen->ai_addrlen;
    if (chosen->ai_family == AF_INET)
        find_ipv6(address, found);
    freeaddrinfo(found);
    return 0;
}

bool listen_address_is_private(const struct listen_address *address)
{
    if (address->socket.any.sa_family == AF_INET)
        return ntohl(address->socket.ipv4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
    if (address->socket.any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->socket.ipv6.sin6_addr);
    return address->socket.any.sa_family == AF_UNIX;
}
