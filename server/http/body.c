#include "server/http/body.h"

#include <errno.h>
#include <stdlib.h>

#define BODY_MAX_MB 128
#define ALL_BODIES_MAX_MB 512

static uint64_t stated_length(const struct request *request)
{
    const char *length = request_header(request, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

bool body_is_announced(const struct request *request)
{
    return stated_length(request) > 0 || request_header(request, "Transfer-Encoding");
}

static int check_room(const struct request *request, uint64_t extra, struct error *err)
{
    if (extra > ((size_t)BODY_MAX_MB << 20) - request->body.size)
        return error_set(err, -EMSGSIZE, "the body is over the limit of %d MB", BODY_MAX_MB);
    if (extra > ((size_t)ALL_BODIES_MAX_MB << 20) - request->site->body_bytes)
        return error_set(err, -EBUSY, "%d MB of request bodies are in hand: try again later",
                         ALL_BODIES_MAX_MB);
    return 0;
}

int body_check_length(const struct request *request, struct error *err)
{
    return check_room(request, stated_length(request), err);
}

void body_append(struct request *request, const char *data, size_t size)
{
    if (request->refusal < 0)
        return;
    request->refusal = check_room(request, size, &request->error);
    if (request->refusal == 0)
        request->refusal = bytes_append(&request->body, data, size, &request->error);
    if (request->refusal == 0)
        request->site->body_bytes += size;
    else
        body_free(request);
}

void body_free(struct request *request)
{
    request->site->body_bytes -= request->body.size;
    bytes_free(&request->body);
}
