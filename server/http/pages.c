/* The viewer and the wall. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/http/assets.h"
#include "server/http/negotiation.h"
#include "server/http/query.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

static const struct asset *asset_at(const char *path)
{
    if (strcmp(path, "/") == 0)
        path = "/index.html";
    else if (strcmp(path, "/wall") == 0)
        path = "/wall.html";
    for (const struct asset *asset = assets; asset->path; asset++) {
        if (strcmp(asset->path, path) == 0)
            return asset;
    }
    return NULL;
}

static const char *type_of(const char *path)
{
    static const struct {
        const char *extension, *type;
    } types[] = {
        {".html", "text/html; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".css", "text/css; charset=utf-8"},
        {".json", "application/json"},
        {".svg", "image/svg+xml"},
    };
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++) {
        if (strcmp(extension, types[i].extension) == 0)
            return types[i].type;
    }
    return "application/octet-stream";
}

bool pages_have(const char *path)
{
    return asset_at(path);
}

int pages_send_file(struct request *request, struct error *err)
{
    (void)err;
    const struct asset *asset = asset_at(request->path);
    bool gzip = request->coding == CODING_GZIP;
    const struct asset_bytes *bytes = gzip ? &asset->gzipped : &asset->plain;
    struct MHD_Response *response =
        MHD_create_response_from_buffer(bytes->size, (void *)bytes->data, MHD_RESPMEM_PERSISTENT);
    response_add_header(response, "Content-Type", "%s", type_of(asset->path));
    response_add_header(response, "ETag", "%s", bytes->tag);
    response_add_header(response, "Vary", "Accept-Encoding");
    if (gzip)
        response_add_header(response, "Content-Encoding", "%s", coding_names[CODING_GZIP]);
    reply_send(request, MHD_HTTP_OK, response);
    return 0;
}

int pages_redirect_wall(struct request *request, struct error *err)
{
    char *query = query_text(request), *location;
    int length = query ? asprintf(&location, "../wall%s", query) : -1;
    free(query);
    if (length < 0)
        return error_no_memory(err);
    struct MHD_Response *response = response_of_nothing();
    if (response)
        MHD_add_response_header(response, "Location", location);
    free(location);
    reply_send(request, MHD_HTTP_PERMANENT_REDIRECT, response);
    return 0;
}

int pages_send_wall_list(struct request *request, struct error *err)
{
    (void)err;
    const struct text_list *wall = &request->http->settings->wall;
    json_t *servers = json_array();
    for (size_t i = 0; i < wall->count; i++)
        json_array_append_new(servers, json_string(wall->items[i]));
    reply_send(request, MHD_HTTP_OK, response_of_json(json_pack("{so}", "servers", servers)));
    return 0;
}
