#include "server/settings/server_url.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "server/api/values.h"

static void drop_suffix(struct span *span, const char *suffix)
{
    size_t length = strlen(suffix);
    if (span->length >= length && memcmp(span->start + span->length - length, suffix, length) == 0)
        span->length -= length;
}

int server_url_parse(const char *text, struct server_url *out, struct error *err)
{
    *out = (struct server_url){.path = span_of("")};
    struct span rest = span_trimmed(text);
    span_skip(&rest, "http://");
    bool is_socket = strncmp(rest.start, "unix:", strlen("unix:")) == 0;
    int host_length = (int)(is_socket ? rest.length : strcspn(rest.start, "/? \r\n"));
    const char *path = rest.start + host_length;
    const char *colon = memrchr(rest.start, ':', (size_t)host_length);
    char host[sizeof out->address.host + 16];
    snprintf(host, sizeof host, "%.*s%s", host_length, rest.start,
             colon && path[-1] != ']' ? "" : ":80");
    if (strstr(rest.start, "://") || listen_address_parse("url", host, &out->address, err) < 0)
        return value_refuse(
            err, "url", text,
            "http://HOST:PORT or unix:PATH. For HTTPS, give the client the server's /mcp itself");
    out->path = (struct span){path, strcspn(path, "? \r\n")};
    const char *query = path + out->path.length + (path[out->path.length] == '?');
    out->query = (struct span){query, strcspn(query, " \r\n")};
    drop_suffix(&out->path, "/");
    drop_suffix(&out->path, "/mcp");
    return 0;
}

bool server_url_is_same(const char *one, const char *other)
{
    struct server_url a, b;
    struct error unused;
    return server_url_parse(one, &a, &unused) >= 0 && server_url_parse(other, &b, &unused) >= 0 &&
           strcasecmp(a.address.host, b.address.host) == 0 && a.address.port == b.address.port &&
           strcmp(a.address.socket.local.sun_path, b.address.socket.local.sun_path) == 0 &&
           a.path.length == b.path.length && memcmp(a.path.start, b.path.start, a.path.length) == 0;
}
