#include "server/settings/urls.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "server/api/values.h"

#define DIGITS "0123456789"

struct authority {
    char host[256];
    long port; /* 0 for none */
};

static size_t measure_host(const char *text)
{
    if (*text == '[') {
        size_t inside = strspn(text + 1, DIGITS "abcdefABCDEF:.");
        return inside > 0 && text[inside + 1] == ']' ? inside + 2 : 0;
    }
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || (text[length] && strchr("-._", text[length])))
        length++;
    return length;
}

/* Reads HOST or HOST:PORT. Returns what follows, or NULL. */
static const char *take_authority(const char *text, struct authority *out)
{
    size_t length = measure_host(text);
    if (length == 0 || length >= sizeof out->host)
        return NULL;
    *out = (struct authority){0};
    for (size_t i = 0; i < length; i++)
        out->host[i] = (char)tolower((unsigned char)text[i]);
    text += length;
    if (*text != ':')
        return text;
    size_t digits = strspn(++text, DIGITS);
    out->port = strtol(text, NULL, 10);
    return digits > 0 && out->port > 0 && out->port <= UINT16_MAX ? text + digits : NULL;
}

/* Returns what follows the origin in `text`, or NULL. */
static const char *take_origin(const char *text, char out[URL_MAX_BYTES])
{
    struct span span = span_trimmed(text);
    bool secure = span_skip(&span, "https://");
    if (!secure && !span_skip(&span, "http://"))
        return NULL;
    struct authority authority;
    const char *rest = take_authority(span.start, &authority);
    if (!rest)
        return NULL;
    int length = snprintf(out, URL_MAX_BYTES, "http%s://%s", secure ? "s" : "", authority.host);
    if (authority.port && authority.port != (secure ? 443 : 80))
        snprintf(out + length, URL_MAX_BYTES - (size_t)length, ":%ld", authority.port);
    return rest;
}

int url_parse_host(const char *name, const char *text, char out[URL_MAX_BYTES], struct error *err)
{
    struct authority authority;
    const char *rest = take_authority(span_trimmed(text).start, &authority);
    if (!rest || span_trimmed(rest).length > 0)
        return value_refuse(err, name, text, "one host name, such as kiosk.example.org");
    snprintf(out, URL_MAX_BYTES, "%s", authority.host);
    return 1;
}

int url_parse_origin(const char *name, const char *text, char out[URL_MAX_BYTES], struct error *err)
{
    const char *rest = take_origin(text, out);
    if (!rest || span_trimmed(rest + (*rest == '/')).length > 0)
        return value_refuse(err, name, text,
                            "one origin with no path or wildcard, such as https://example.org");
    return 1;
}

/* A token may follow a ? or a #, or come before an @, so those parts are not quoted. */
static int refuse_url(const char *name, const char *text, const char *expected, struct error *err)
{
    char quoted[URL_MAX_BYTES];
    snprintf(quoted, sizeof quoted, "%.*s", (int)strcspn(text, "?#"), text);
    const char *at_sign = strrchr(quoted, '@');
    return value_refuse(err, name, at_sign ? at_sign : quoted, "%s", expected);
}

/* Browsers take a start of // or /\ as another host. */
static bool is_path(struct span span)
{
    if (span_skip(&span, "/"))
        return !span_skip(&span, "/") && !span_skip(&span, "\\");
    return span_skip(&span, "./") || span_skip(&span, "../");
}

int url_parse_link(const char *name, const char *text, char out[URL_MAX_BYTES], struct error *err)
{
    out[0] = '\0';
    struct span whole = span_trimmed(text);
    const char *rest = is_path(whole) ? whole.start : take_origin(text, out);
    struct span tail = span_trimmed(rest ? rest : "");
    size_t used = strlen(out);
    bool good = rest && used + tail.length < URL_MAX_BYTES &&
                (used == 0 || tail.length == 0 || strchr("/?#", *rest));
    for (size_t i = 0; i < tail.length; i++)
        good &= !iscntrl((unsigned char)tail.start[i]);
    if (!good)
        return refuse_url(name, text, "a URL such as http://kiosk:8080/, or a path such as /kiosk/",
                          err);
    snprintf(out + used, URL_MAX_BYTES - used, "%.*s", (int)tail.length, tail.start);
    return 1;
}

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
    out->is_https = span_skip(&rest, "https://");
    if (!out->is_https)
        span_skip(&rest, "http://");
    bool is_socket = strncmp(rest.start, "unix:", strlen("unix:")) == 0;
    int host_length = (int)(is_socket ? rest.length : strcspn(rest.start, "/? \r\n"));
    const char *path = rest.start + host_length;
    const char *colon = memrchr(rest.start, ':', (size_t)host_length);
    char host[sizeof out->address.host + 16];
    snprintf(host, sizeof host, "%.*s%s", host_length, rest.start,
             colon && path[-1] != ']' ? ""
             : out->is_https          ? ":443"
                                      : ":80");
    if (strstr(rest.start, "://") || listen_address_parse("url", host, &out->address, err) < 0)
        return refuse_url("url", text, "http://HOST:PORT, https://HOST:PORT or unix:PATH", err);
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
           a.is_https == b.is_https && strcasecmp(a.address.host, b.address.host) == 0 &&
           a.address.port == b.address.port &&
           strcmp(a.address.socket.local.sun_path, b.address.socket.local.sun_path) == 0 &&
           a.path.length == b.path.length && memcmp(a.path.start, b.path.start, a.path.length) == 0;
}
