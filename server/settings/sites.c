#include "server/settings/sites.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/text.h"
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
static const char *take_origin(const char *text, char out[SITE_MAX_BYTES])
{
    struct span span = span_trimmed(text);
    bool secure = span_skip(&span, "https://");
    if (!secure && !span_skip(&span, "http://"))
        return NULL;
    struct authority authority;
    const char *rest = take_authority(span.start, &authority);
    if (!rest)
        return NULL;
    int length = snprintf(out, SITE_MAX_BYTES, "http%s://%s", secure ? "s" : "", authority.host);
    if (authority.port && authority.port != (secure ? 443 : 80))
        snprintf(out + length, SITE_MAX_BYTES - (size_t)length, ":%ld", authority.port);
    return rest;
}

int site_parse_host(const char *name, const char *text, char out[SITE_MAX_BYTES], struct error *err)
{
    struct authority authority;
    const char *rest = take_authority(span_trimmed(text).start, &authority);
    if (!rest || span_trimmed(rest).length > 0)
        return value_refuse(err, name, text, "one host name, such as kiosk.example.org");
    snprintf(out, SITE_MAX_BYTES, "%s", authority.host);
    return 1;
}

int site_parse_origin(const char *name, const char *text, char out[SITE_MAX_BYTES],
                      struct error *err)
{
    const char *rest = take_origin(text, out);
    if (!rest || span_trimmed(rest + (*rest == '/')).length > 0)
        return value_refuse(err, name, text,
                            "one origin with no path or wildcard, such as https://example.org");
    return 1;
}

/* Browsers take a start of // or /\ as another host. */
static bool is_path(struct span span)
{
    if (span_skip(&span, "/"))
        return !span_skip(&span, "/") && !span_skip(&span, "\\");
    return span_skip(&span, "./") || span_skip(&span, "../");
}

int site_parse_url(const char *name, const char *text, char out[SITE_MAX_BYTES], struct error *err)
{
    out[0] = '\0';
    struct span whole = span_trimmed(text);
    const char *rest = is_path(whole) ? whole.start : take_origin(text, out);
    struct span tail = span_trimmed(rest ? rest : "");
    size_t used = strlen(out);
    bool good = rest && used + tail.length < SITE_MAX_BYTES &&
                (used == 0 || tail.length == 0 || strchr("/?#", *rest));
    for (size_t i = 0; i < tail.length; i++)
        good &= !iscntrl((unsigned char)tail.start[i]);
    if (!good) {
        /* What follows the ? may be a token. */
        snprintf(out, SITE_MAX_BYTES, "%.*s", (int)strcspn(text, "?"), text);
        return value_refuse(err, name, out,
                            "a URL such as http://kiosk:8080/, or a path such as /kiosk/");
    }
    snprintf(out + used, SITE_MAX_BYTES - used, "%.*s", (int)tail.length, tail.start);
    return 1;
}
