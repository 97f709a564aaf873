#include "server/http/head.h"

#include <stdio.h>

#include "server/api/text.h"

#define HEAD_MAX_KB 120

/* What the library takes to list a field, a parameter or a cookie. */
#define ENTRY_BYTES 64

struct head_count {
    size_t bytes;
    int hosts;
};

static enum MHD_Result count(void *context, enum MHD_ValueKind kind, const char *name,
                             const char *value)
{
    struct head_count *head_count = context;
    head_count->bytes += ENTRY_BYTES;
    if (kind != MHD_HEADER_KIND)
        return MHD_YES;
    head_count->hosts += strcasecmp(name, "Host") == 0;
    if (value && strcasecmp(name, "Cookie") == 0) /* it is copied to be split */
        head_count->bytes += strlen(value);
    return MHD_YES;
}

/* A target in absolute form, as sent to a proxy, names the host in place of the Host field. */
static struct span take_authority(struct request *request)
{
    struct span target = span_of(request->path);
    if (!span_skip(&target, "http://") && !span_skip(&target, "https://")) {
        const char *field = request_header(request, "Host");
        return span_trimmed(field ? field : "");
    }
    target.length = strcspn(target.start, "/");
    request->path = target.start[target.length] ? target.start + target.length : "/";
    return target;
}

int head_read(struct request *request, const char *version, struct error *err)
{
    struct head_count head_count = {
        .bytes =
            MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
                ->header_size};
    MHD_get_connection_values(request->connection,
                              MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND | MHD_COOKIE_KIND, count,
                              &head_count);
    if (head_count.bytes > HEAD_MAX_KB << 10)
        return error_set(err, FAULT_HEAD_TOO_LARGE, "the request's head is over the limit of %d kB",
                         HEAD_MAX_KB);
    if (head_count.hosts > 1 ||
        (head_count.hosts == 0 && strcmp(version, MHD_HTTP_VERSION_1_0) != 0))
        return error_set(err, FAULT_INVALID, "the request has %d Host fields, expected one",
                         head_count.hosts);
    struct span host = take_authority(request);
    if (host.length >= sizeof request->host || strcspn(host.start, " \t/\\@") < host.length)
        return error_set(err, FAULT_INVALID, "the request's host is not a name or an address");
    snprintf(request->host, sizeof request->host, "%.*s", (int)host.length, host.start);
    return 0;
}
