#include "server/http/request.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/text.h"
#include "server/http/routes.h"
#include "server/http/timeouts.h"

const char *request_header(const struct request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool request_is(const struct request *request, const char *method)
{
    return strcmp(request->method, method) == 0;
}

bool request_only_reads(const struct request *request)
{
    return request_is(request, "GET") || request_is(request, "HEAD");
}

bool request_has_body(const struct request *request)
{
    return request_is(request, "POST") || request_is(request, "PUT");
}

int request_socket(const struct request *request)
{
    return MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CONNECTION_FD)
        ->connect_fd;
}

static void suspend(void *context)
{
    MHD_suspend_connection(((struct request *)context)->connection);
}

static void resume(void *context)
{
    MHD_resume_connection(((struct request *)context)->connection);
}

static int events_of(int socket)
{
    struct pollfd watched = {.fd = socket, .events = POLLRDHUP};
    return poll(&watched, 1, 0) > 0 ? watched.revents : 0;
}

/* libmicrohttpd does not watch a suspended connection. Over TCP, a client that has closed looks
 * like one that has only shut its sending side, as `nc -N` does, until something is sent. One byte
 * of urgent data draws a reset from the first, and is no part of what the second reads. */
bool request_has_left(void *context)
{
    struct request *request = context;
    int socket = request_socket(request);
    bool is_tcp = request->http->settings->listen.socket.any.sa_family != AF_UNIX;
    if (is_tcp && !request->probed && events_of(socket) == POLLRDHUP)
        request->probed = send(socket, "\n", 1, MSG_OOB | MSG_NOSIGNAL) == 1;
    return events_of(socket) & (POLLHUP | POLLERR);
}

int request_submit(struct request *request, struct job *job, struct error *err)
{
    if (!job)
        return error_no_memory(err);
    steps_start_record(request, job);
    struct caller caller = {suspend, resume, request_has_left, request, request->has_control};
    int status = loop_submit(request->http->loop, job, caller, err);
    if (status < 0) {
        job_free(job);
        return status;
    }
    request->job = job;
    timeout_exempt(request->connection, true);
    return 0;
}

#define HEAD_MAX_KB 120

/* What the library takes to list a field, a parameter or a cookie. */
#define ENTRY_BYTES 64

static enum MHD_Result add_pair(void *context, enum MHD_ValueKind kind, const char *name,
                                const char *value)
{
    (void)kind;
    struct pair **next = context;
    *(*next)++ = (struct pair){name, value};
    return MHD_YES;
}

static struct pair *collect(const struct request *request, enum MHD_ValueKind kind)
{
    int count = MHD_get_connection_values(request->connection, kind, NULL, NULL);
    struct pair *pairs = calloc((size_t)count + 1, sizeof *pairs), *next = pairs;
    if (pairs)
        MHD_get_connection_values(request->connection, kind, add_pair, &next);
    return pairs;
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

int request_read_head(struct request *request, const char *version, struct error *err)
{
    request->headers = collect(request, MHD_HEADER_KIND);
    request->query = collect(request, MHD_GET_ARGUMENT_KIND);
    if (!request->headers || !request->query)
        return error_no_memory(err);
    int entries = MHD_get_connection_values(
        request->connection, MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND | MHD_COOKIE_KIND, NULL, NULL);
    size_t bytes =
        (size_t)entries * ENTRY_BYTES +
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
            ->header_size;
    int hosts = 0;
    for (const struct pair *field = request->headers; field->name; field++) {
        hosts += strcasecmp(field->name, "Host") == 0;
        if (field->value && strcasecmp(field->name, "Cookie") == 0) /* it is copied to be split */
            bytes += strlen(field->value);
    }
    if (bytes > HEAD_MAX_KB << 10)
        return error_set(err, FAULT_HEAD_TOO_LARGE, "the request's head is over the limit of %d kB",
                         HEAD_MAX_KB);
    if (hosts > 1 || (hosts == 0 && strcmp(version, MHD_HTTP_VERSION_1_0) != 0))
        return error_set(err, FAULT_INVALID, "the request has %d Host fields, expected one", hosts);
    struct span host = take_authority(request);
    if (host.length >= sizeof request->host || strcspn(host.start, " \t/\\@") < host.length)
        return error_set(err, FAULT_INVALID, "the request's host is not a name or an address");
    snprintf(request->host, sizeof request->host, "%.*s", (int)host.length, host.start);
    return 0;
}

#define BODY_MAX_MB 128
#define ALL_BODIES_MAX_MB 512
#define PROGRESS_BYTES (32 << 10)

static uint64_t stated_length(const struct request *request)
{
    const char *length = request_header(request, "Content-Length");
    return length ? strtoull(length, NULL, 10) : 0;
}

bool request_announces_body(const struct request *request)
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

int request_expect_body(struct request *request, struct error *err)
{
    return request_has_body(request) ? reserve(request, stated_length(request), err) : 0;
}

void request_append_body(struct request *request, const char *data, size_t size)
{
    if (request->fault < 0)
        return;
    size_t before = request->body.size;
    request->fault = reserve(request, before + size, &request->error);
    if (request->fault == 0)
        request->fault = bytes_append(&request->body, data, size, &request->error);
    if (request->fault < 0)
        request_free_body(request);
    else if (request->body.size / PROGRESS_BYTES > before / PROGRESS_BYTES)
        timeout_renew(request->connection);
}

void request_free_body(struct request *request)
{
    *reserved_by_all(request) -= request->body_reserved_bytes;
    request->body_reserved_bytes = 0;
    bytes_free(&request->body);
}
