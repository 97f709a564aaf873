#include "server/http/reply.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/api/faults.h"
#include "server/api/json_text.h"
#include "server/api/report.h"
#include "server/http/access.h"
#include "server/http/negotiation.h"
#include "server/http/origins.h"
#include "server/http/query.h"
#include "server/http/routes.h"

struct MHD_Response *response_of_text(char *text, const char *type)
{
    struct MHD_Response *response =
        text ? MHD_create_response_from_buffer_with_free_callback(strlen(text), text, free) : NULL;
    if (!response)
        free(text);
    response_add_header(response, "Content-Type", "%s", type);
    return response;
}

struct MHD_Response *response_of_json(json_t *json)
{
    char *text = json_dumps(json, REPORT_DUMP_FLAGS), *line = NULL;
    if (text && asprintf(&line, "%s\n", text) < 0)
        line = NULL;
    free(text);
    json_decref(json);
    return response_of_text(line, "application/json");
}

struct MHD_Response *response_of_nothing(void)
{
    return MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT);
}

void response_add_header(struct MHD_Response *response, const char *name, const char *format, ...)
{
    char value[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(value, sizeof value, format, arguments);
    va_end(arguments);
    if (response)
        MHD_add_response_header(response, name, value);
}

/* Takes the response. */
static void queue(struct request *request, unsigned status, struct MHD_Response *response)
{
    if (!response)
        return;
    bool tagged = MHD_get_response_header(response, "ETag");
    MHD_add_response_header(response, "Cache-Control", tagged ? "private, no-cache" : "no-store");
    if (!MHD_get_response_header(response, "Content-Security-Policy"))
        MHD_add_response_header(response, "Content-Security-Policy", request->http->content_policy);
    MHD_add_response_header(response, "Referrer-Policy", "no-referrer");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    origins_add_headers(request, response);

    char ignored[1024] = "";
    /* A page's query is for the page's own script. */
    if (status < MHD_HTTP_BAD_REQUEST && request->route->access != ACCESS_PAGE &&
        !request_is(request, "OPTIONS"))
        query_list_ignored(request, ignored, sizeof ignored);
    if (ignored[0])
        MHD_add_response_header(response, "X-Ignored", ignored);

    request->replied = MHD_queue_response(request->connection, status, response) == MHD_YES;
    MHD_destroy_response(response);
}

int reply_condition_error(struct error *err)
{
    return error_set(err, FAULT_PRECONDITION,
                     "the condition of If-Match or If-None-Match does not hold");
}

bool reply_has_body(const struct request *request, const char *tag)
{
    return !request_is(request, "HEAD") && negotiate_conditions(request, tag) == MHD_HTTP_OK;
}

void reply_send(struct request *request, unsigned status, struct MHD_Response *response)
{
    if (response && status == MHD_HTTP_OK && request_only_reads(request))
        status = negotiate_conditions(request, MHD_get_response_header(response, "ETag"));
    if (status != MHD_HTTP_PRECONDITION_FAILED) {
        queue(request, status, response);
        return;
    }
    MHD_destroy_response(response);
    struct error err;
    reply_error(request, reply_condition_error(&err), &err);
}

static struct progress progress_of(const struct request *request)
{
    return request->job ? job_answer(request->job)->progress : (struct progress){0};
}

static json_t *json_of_refusal(const struct request *request, int code, const struct error *err)
{
    json_t *json =
        json_pack("{so ss}", "error", json_of_error(err), "state", fault_report(code, err).state);
    struct progress progress = progress_of(request);
    if (request->route && request->route->takes & PARAMS_INPUT)
        json_object_set_new(json, "actions", json_integer((json_int_t)progress.actions));
    if (progress.characters)
        json_object_set_new(json, "characters", json_integer((json_int_t)progress.characters));
    return json;
}

void reply_error(struct request *request, int code, const struct error *err)
{
    unsigned status = fault_report(code, err).http_status;
    struct MHD_Response *response = response_of_json(json_of_refusal(request, code, err));
    if (status == MHD_HTTP_UNAUTHORIZED)
        response_add_header(response, "WWW-Authenticate", "%s", access_challenge(request));
    else if (status == MHD_HTTP_METHOD_NOT_ALLOWED)
        response_add_header(response, "Allow", "%s", request->methods);
    else if (status == MHD_HTTP_SERVICE_UNAVAILABLE && !progress_of(request).acted)
        response_add_header(response, "Retry-After", "1");
    else if (status == MHD_HTTP_GATEWAY_TIMEOUT)
        response_add_header(response, "X-Wait", "timeout");
    queue(request, status, response);
}

void reply_error_bare(struct request *request, int code, const struct error *err)
{
    json_t *json = json_of_refusal(request, code, err);
    char *body = json_dumps(json, REPORT_DUMP_FLAGS);
    unsigned status = fault_report(code, err).http_status;
    if (body)
        dprintf(request_socket(request),
                "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: application/json\r\n"
                "Content-Length: %zu\r\n\r\n%s",
                status, MHD_get_reason_phrase_for(status), strlen(body), body);
    free(body);
    json_decref(json);
}
