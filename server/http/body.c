#include "server/http/body.h"

#include <stdlib.h>

#include "server/http/timeouts.h"

#define BODY_MAX_MB 128
#define ALL_BODIES_MAX_MB 512
#define PROGRESS_BYTES (32 << 10)

static uint64_t stated_length(const struct request *request)
{
    const char *length = request_header(request, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

bool body_is_announced(const struct request *request)
{
    return stated_length(request) > 0 || request_header(request, "Transfer-Encoding");
}

/* Control has room of its own, which viewers cannot take. */
static size_t *reserved_by_all(const struct request *request)
{
    return &request->http->body_reserved_bytes[request->has_control];
}

static int reserve(struct request *request, uint64_t size, struct error *err)
{
    if (size <= request->body_reserved_bytes)
        return 0;
    size_t own_limit = request->route->body_max_bytes;
    if (own_limit && size > own_limit)
        return error_set(err, FAULT_BODY_TOO_LARGE,
                         "the body is over this route's limit of %zu bytes", own_limit);
    if (size > (size_t)BODY_MAX_MB << 20)
        return error_set(err, FAULT_BODY_TOO_LARGE, "the body is over the limit of %d MB",
                         BODY_MAX_MB);
    size_t all_bytes = *reserved_by_all(request) - request->body_reserved_bytes + size;
    if (all_bytes > (size_t)ALL_BODIES_MAX_MB << 20)
        return error_set(err, FAULT_BUSY, "%d MB of request bodies are in hand: try again later",
                         ALL_BODIES_MAX_MB);
    *reserved_by_all(request) = all_bytes;
    request->body_reserved_bytes = size;
    return 0;
}

int body_expect(struct request *request, struct error *err)
{
    return request_has_body(request) ? reserve(request, stated_length(request), err) : 0;
}

void body_append(struct request *request, const char *data, size_t size)
{
    if (request->fault < 0)
        return;
    size_t before = request->body.size;
    request->fault = reserve(request, before + size, &request->error);
    if (request->fault == 0)
        request->fault = bytes_append(&request->body, data, size, &request->error);
    if (request->fault < 0)
        body_free(request);
    else if (request->body.size / PROGRESS_BYTES > before / PROGRESS_BYTES)
        timeout_renew(request->connection);
}

void body_free(struct request *request)
{
    *reserved_by_all(request) -= request->body_reserved_bytes;
    request->body_reserved_bytes = 0;
    bytes_free(&request->body);
}
