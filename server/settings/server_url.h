/* The URL of another tilecast, as --url gives it. */
#pragma once

#include "server/api/text.h"
#include "server/settings/listen_address.h"

/* The spans borrow from the text. */
struct server_url {
    struct listen_address address; /* not resolved */
    struct span path;              /* under which its routes lie, with no final slash */
    struct span query;             /* without the "?" */
};

/* http://HOST[:PORT][/PATH][/mcp][?QUERY], with or without the scheme; or unix:PATH. */
int server_url_parse(const char *text, struct server_url *out, struct error *err);

/* Whether both are URLs, and differ in no more than their spelling and their queries. */
bool server_url_is_same(const char *one, const char *other);
