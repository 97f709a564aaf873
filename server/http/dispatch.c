#include "server/http/dispatch.h"

#include <stdlib.h>

#include "base/thread.h"
#include "server/http/access.h"
#include "server/http/negotiation.h"
#include "server/http/query.h"
#include "server/http/reply.h"
#include "server/http/routes.h"
#include "server/http/timeouts.h"

static int admit(struct request *request, const char *version, struct error *err)
{
    int status = request_read_head(request, version, err);
    if (status >= 0)
        status = access_check_host(request, err);
    if (status >= 0)
        status = routes_find(request, err);
    /* A browser's preflight never carries the token. */
    if (status >= 0 && !request_is(request, "OPTIONS"))
        status = access_check(request, err);
    return status < 0 ? status : request_expect_body(request, err);
}

static int start_route(struct request *request, struct error *err)
{
    request->coding = negotiate_coding(request, request->route->highest_coding, err);
    if (request->coding < 0)
        return request->coding;
    /* The conditions of a GET or HEAD are checked with its reply, which may have an ETag. */
    if (!request_only_reads(request) && negotiate_conditions(request, NULL) != MHD_HTTP_OK)
        return reply_condition_error(err);
    int status = query_read(request, err);
    return status < 0 ? status : request->route->start(request, err);
}

static int start(struct request *request, struct error *err)
{
    loop_touch(request->http->loop);
    if (!request_is(request, "OPTIONS"))
        return start_route(request, err);
    struct MHD_Response *response = response_of_nothing();
    response_add_header(response, "Allow", "%s", request->methods);
    reply_send(request, MHD_HTTP_NO_CONTENT, response);
    return 0;
}

static enum MHD_Result refuse(struct request *request)
{
    reply_error(request, request->fault, &request->error);
    return request->replied ? MHD_YES : MHD_NO;
}

/* A reply to the head alone closes the connection. That is only right if it spares an upload. */
static enum MHD_Result take_head(struct request *request, const char *version)
{
    timeout_renew(request->connection);
    request->has_control = access_has_control_token(request);
    timeout_exempt(request->connection, request->has_control);
    request->fault = admit(request, version, &request->error);
    if (request->fault == FAULT_HEAD_TOO_LARGE && !request->http->settings->tls_cert_pem) {
        reply_error_bare(request, request->fault, &request->error);
        return MHD_NO;
    }
    return request->fault < 0 && request_announces_body(request) ? refuse(request) : MHD_YES;
}

static enum MHD_Result finish(struct request *request)
{
    struct job *job = request->job;
    const struct answer *answer = job_answer(job);
    timeout_exempt(request->connection, request->has_control || request->route->is_endless);
    if (answer->status >= 0)
        request->route->finish(request, answer);
    else if (request->route->fail)
        request->route->fail(request, answer);
    else
        reply_error(request, answer->status, &answer->error);
    if (request->job == job)
        return request->replied ? MHD_YES : MHD_NO;
    job_free(job);
    return MHD_YES;
}

/* It runs once the request is whole, and again once the loop has answered its job. */
static enum MHD_Result respond(struct request *request)
{
    timeout_disarm(request->connection);
    if (request->is_upgraded)
        return MHD_NO;
    if (request->job)
        return finish(request);
    /* Until a call has returned without a suspension, the library goes on reading. It would then
     * take a client's shutting of its sending side for the end of the connection. */
    if (request->fault >= 0 && request->route->finish && !request->is_complete) {
        request->is_complete = true;
        return MHD_YES;
    }
    if (request->fault >= 0)
        request->fault = start(request, &request->error);
    if (request->fault < 0)
        return refuse(request);
    return request->replied || request->job || request->is_upgraded ? MHD_YES : MHD_NO;
}

enum MHD_Result dispatch_request(void *http, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **request)
{
    if (*upload_size > 0) {
        if (request_has_body(*request))
            request_append_body(*request, upload, *upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    if (*request)
        return respond(*request);
    locale_use_c(); /* libmicrohttpd has no call at the start of its thread */
    struct request *fresh = *request = malloc(sizeof *fresh);
    if (!fresh)
        return MHD_NO;
    *fresh =
        (struct request){.http = http, .connection = connection, .method = method, .path = path};
    fresh->http->request_count++;
    return take_head(fresh, version);
}

void dispatch_completed(void *http, struct MHD_Connection *connection, void **request,
                        enum MHD_RequestTerminationCode why)
{
    (void)http;
    (void)why;
    timeout_renew(connection);
    timeout_exempt(connection, false);
    struct request *over = *request;
    if (!over)
        return;
    job_free(over->job);
    streams_release(over);
    mcp_close(over->mcp);
    step_record_free(&over->step);
    request_free_body(over);
    over->http->request_count--;
    free(over->headers);
    free(over->query);
    free(over);
    *request = NULL;
}
