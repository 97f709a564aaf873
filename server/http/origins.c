#include "server/http/origins.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/http/routes.h"

/* 0 for a path. */
static size_t origin_length(const char *url)
{
    if (strncmp(url, "http", strlen("http")) != 0 || !strstr(url, "://"))
        return 0;
    const char *host = strstr(url, "://") + strlen("://");
    return (size_t)(host - url) + strcspn(host, "/?#");
}

static void write_wall_source(FILE *out, const char *url)
{
    size_t length = origin_length(url);
    if (memchr(url, '[', length)) /* a policy cannot name an IPv6 address */
        length = strcspn(url, "/");
    if (length)
        fprintf(out, " %.*s", (int)length, url);
}

char *origins_content_policy(const struct settings *settings)
{
    char *policy;
    size_t size;
    FILE *out = open_memstream(&policy, &size);
    if (!out)
        return NULL;
    fputs("default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
          "worker-src 'self'; base-uri 'none'; form-action 'none'; connect-src 'self'",
          out);
    for (size_t i = 0; i < settings->wall.count; i++)
        write_wall_source(out, settings->wall.items[i]);
    fputs(settings->allow_origins.count ? "; frame-ancestors" : "; frame-ancestors 'none'", out);
    for (size_t i = 0; i < settings->allow_origins.count; i++)
        fprintf(out, " %s", settings->allow_origins.items[i]);
    if (fclose(out) == 0)
        return policy;
    free(policy);
    return NULL;
}

/* The allowed origin that the URL in this header lies on, or NULL. */
static const char *allowed_origin(const struct request *request, const char *header)
{
    const struct text_list *origins = &request->http->settings->allow_origins;
    const char *url = request_header(request, header);
    size_t length = url ? origin_length(url) : 0;
    for (size_t i = 0; length && i < origins->count; i++) {
        if (strlen(origins->items[i]) == length && strncmp(origins->items[i], url, length) == 0)
            return origins->items[i];
    }
    return NULL;
}

int origins_check(const struct request *request, struct error *err)
{
    const char *origin = request_header(request, "Origin"), *host = request->host;
    const char *fetch_site = request_header(request, "Sec-Fetch-Site");
    const char *authority = origin ? strstr(origin, "://") : NULL;
    /* A proxy may have changed the Host, but a page cannot set Sec-Fetch-Site. */
    bool own = fetch_site ? strcmp(fetch_site, "same-origin") == 0
                          : authority && strcasecmp(authority + strlen("://"), host) == 0;
    if (!origin || own || allowed_origin(request, "Origin"))
        return 0;
    return error_set(err, FAULT_FORBIDDEN,
                     "a page on another origin may not do this: start tilecast with "
                     "--allow-origin and that origin");
}

/* The scripts hold nothing of the screen. Any page may load them, so that <tilecast-view> can say
 * there that the page is not allowed. */
static bool is_script(const struct request *request)
{
    return request->route && request->route->access == ACCESS_PAGE && strstr(request->path, ".js");
}

void origins_add_headers(const struct request *request, struct MHD_Response *response)
{
    const char *origin = is_script(request) ? "*" : allowed_origin(request, "Origin");
    /* An <img> names its page in Referer alone. */
    bool may_embed = origin || allowed_origin(request, "Referer");
    MHD_add_response_header(response, "Cross-Origin-Resource-Policy",
                            may_embed ? "cross-origin" : "same-origin");
    if (request->http->settings->allow_origins.count)
        MHD_add_response_header(response, "Vary", "Origin, Referer");
    if (!origin)
        return;
    MHD_add_response_header(response, "Access-Control-Allow-Origin", origin);
    MHD_add_response_header(
        response, "Access-Control-Expose-Headers",
        "ETag, Retry-After, X-Clip-Missing, X-Frame-Seq, X-Frame-Time, X-Ignored, "
        "X-Programs, X-Source-Rect, X-Wait");
    if (!request_is(request, "OPTIONS"))
        return;
    MHD_add_response_header(response, "Access-Control-Allow-Methods", "GET, HEAD, POST, PUT");
    MHD_add_response_header(
        response, "Access-Control-Allow-Headers",
        "Authorization, Content-Type, If-Match, If-None-Match, X-Requested-With, "
        "Mcp-Method, Mcp-Name, Mcp-Protocol-Version");
    MHD_add_response_header(response, "Access-Control-Max-Age", "7200");
}
