#include "server/http/request.h"

#include <ctype.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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

struct listing {
    const struct request *request;
    char *text;
    size_t length, capacity;
};

static enum MHD_Result list_if_ignored(void *context, enum MHD_ValueKind kind, const char *name,
                                       const char *value)
{
    (void)kind;
    (void)value;
    struct listing *list = context;
    if (!name[0] || is_used(list->request, name))
        return MHD_YES;
    if (list->length + sizeof ", " + strlen(name) * strlen("%XX") > list->capacity)
        return MHD_YES;
    char *at = list->text + list->length;
    if (list->length)
        at = stpcpy(at, ", ");
    for (const unsigned char *letter = (const unsigned char *)name; *letter; letter++) {
        bool plain = isalnum(*letter) || strchr("-._~", *letter);
        at += snprintf(at, sizeof "%XX", plain ? "%c" : "%%%02X", *letter);
    }
    list->length = (size_t)(at - list->text);
    return MHD_YES;
}

void request_list_ignored(const struct request *request, char *out, size_t capacity)
{
    out[0] = '\0';
    struct listing list = {.request = request, .text = out, .capacity = capacity};
    MHD_get_connection_values(request->connection, MHD_GET_ARGUMENT_KIND, list_if_ignored, &list);
}

bool request_is(const struct request *request, const char *method)
{
    return strcmp(request->method, method) == 0;
}

bool request_has_tag(const struct request *request, const char *tag)
{
    const char *tags = request_header(request, "If-None-Match");
    return tags && strstr(tags, tag);
}

bool request_accepts_gzip(const struct request *request)
{
    const char *accepted = request_header(request, "Accept-Encoding");
    const char *gzip = accepted ? strcasestr(accepted, "gzip") : NULL;
    if (!gzip)
        return false;
    const char *weight = memchr(gzip, '=', strcspn(gzip, ","));
    return !weight || strtod(weight + 1, NULL) > 0;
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

/* libmicrohttpd does not watch a suspended connection. */
static bool has_left(void *context)
{
    struct pollfd socket = {.fd = request_socket(context), .events = POLLRDHUP};
    return poll(&socket, 1, 0) > 0;
}

int request_submit(struct request *request, struct job *job, struct error *err)
{
    if (!job)
        return error_no_memory(err);
    struct caller caller = {suspend, resume, has_left, request};
    int status = loop_submit(request->site->loop, job, caller, err);
    if (status < 0)
        job_free(job);
    else
        request->job = job;
    return status;
}
