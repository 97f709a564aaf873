#include "server/http/request.h"

#include <ctype.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/http/timeouts.h"

const char *request_header(const struct request *request, const char *name)
{
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

static bool is_used(const struct request *request, const char *name)
{
    for (int i = 0; i < request->used_count; i++) {
        if (strcasecmp(request->used_parameters[i], name) == 0)
            return true;
    }
    return false;
}

const char *request_parameter(void *context, const char *name)
{
    struct request *request = context;
    const char *value;
    if (MHD_lookup_connection_value_n(request->connection, MHD_GET_ARGUMENT_KIND, name,
                                      strlen(name), &value, NULL) == MHD_NO)
        return NULL;
    if (!is_used(request, name) && request->used_count < PARAMETERS_MAX)
        request->used_parameters[request->used_count++] = name;
    return value ? value : "";
}

static void put_escaped(FILE *out, const char *text)
{
    for (const unsigned char *letter = (const unsigned char *)text; *letter; letter++)
        fprintf(out, isalnum(*letter) || strchr("-._~", *letter) ? "%c" : "%%%02X", *letter);
}

struct listing {
    const struct request *request;
    FILE *out;
    size_t capacity;
};

static enum MHD_Result list_if_ignored(void *context, enum MHD_ValueKind kind, const char *name,
                                       const char *value)
{
    (void)kind;
    (void)value;
    struct listing *list = context;
    size_t length = (size_t)ftell(list->out);
    if (name[0] && !is_used(list->request, name) &&
        length + sizeof ", " + strlen(name) * strlen("%XX") <= list->capacity) {
        fputs(length ? ", " : "", list->out);
        put_escaped(list->out, name);
    }
    return MHD_YES;
}

void request_list_ignored(const struct request *request, char *out, size_t capacity)
{
    out[0] = '\0';
    struct listing list = {request, fmemopen(out, capacity, "w"), capacity};
    if (!list.out)
        return;
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, list_if_ignored, &list);
    fclose(list.out);
}

static enum MHD_Result put_parameter(void *out, enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
    (void)kind;
    fputc(ftell(out) ? '&' : '?', out);
    put_escaped(out, name);
    fputs(value ? "=" : "", out);
    put_escaped(out, value ? value : "");
    return MHD_YES;
}

char *request_query(const struct request *request)
{
    char *query = NULL;
    size_t size;
    FILE *out = open_memstream(&query, &size);
    if (out) {
        MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, put_parameter, out);
        fclose(out);
    }
    return query;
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
