/* Host names, origins and URLs. They end up in headers and pages, so they are checked closely, and
 * put in the form that a browser sends. */
#pragma once

#include "server/api/text.h"
#include "server/settings/listen_address.h"

#define URL_MAX_BYTES 2048

/* As the parsers of values.h. */
typedef int url_parser(const char *name, const char *text, char out[URL_MAX_BYTES],
                       struct error *err);

/* Lower case, with no port. */
url_parser url_parse_host;

/* Lower case, with no path and no default port. */
url_parser url_parse_origin;

/* An http or https URL, or a path that starts with / or ./ or ../. It may carry a token. */
url_parser url_parse_link;

/* The URL of another tilecast, as --url gives it. The spans borrow from the text. */
struct server_url {
    struct listen_address address; /* not resolved */
    bool is_https;
    struct span path;  /* under which its routes lie, with no final slash */
    struct span query; /* without the "?" */
};

/* [http[s]://]HOST[:PORT][/PATH][/mcp][?QUERY], or unix:PATH. */
int server_url_parse(const char *text, struct server_url *out, struct error *err);

/* Whether both are URLs, and differ in no more than their spelling and their queries. */
bool server_url_is_same(const char *one, const char *other);
