#include "server/http/dispatch.h"

#include <stdlib.h>

#include "server/http/access.h"
#include "server/http/body.h"
#include "server/http/deadlines.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

static int admit(struct request *request, struct error *err)
{
    int status = access_check_host(request, err);
    if (status >= 0)
        status = routes_find(request, err);
    /* A browser's preflight never carries the token. */
    if (status >= 0 && request->route->access == ACCESS_TOKEN && !request_is(request, "OPTIONS"))
        status = access_check_token(request, err);
    return status < 0 ? status : body_expect(request, err);
}

static int start(struct request *request, struct error *err)
{
    loop_touch(request->site->loop);
    if (!request_is(request, "OPTIONS"))
        return request->route->start(request, err);
    struct MHD_Response *response = response_of_nothing();
    response_add_header(response, "Allow", "%s", route_methods(request->route));
    reply_send(request, MHD_HTTP_NO_CONTENT, response);
    return 0;
}

static enum MHD_Result refuse(struct request *request)
{
    reply_error(request, request->refusal, &request->error);
    return request->replied ? MHD_YES : MHD_NO;
}

/* A reply to the head alone closes the connection. That is only right if it spares an upload. */
static enum MHD_Result take_head(struct request *request)
{
    deadline_renew(request->connection);
    request->refusal = admit(request, &request->error);
    return request->refusal < 0 && body_is_announced(request) ? refuse(request) : MHD_YES;
}

/* It runs once the request is whole, and again once the loop has answered its job. */
static enum MHD_Result respond(struct request *request)
{
    deadline_lift(request->connection);
    if (request->job) {
        const struct answer *answer = job_answer(request->job);
        if (answer->status < 0)
            reply_error(request, answer->status, &answer->error);
        else
            request->route->finish(request, answer);
        return request->replied ? MHD_YES : MHD_NO;
    }
    if (request->refusal >= 0)
        request->refusal = start(request, &request->error);
    if (request->refusal < 0)
        return refuse(request);
    return request->replied || request->job ? MHD_YES : MHD_NO;
}

enum MHD_Result dispatch_request(void *site, struct MHD_Connection *connection, const char *path,
                                 const char *method, const char *version, const char *upload,
                                 size_t *upload_size, void **request)
{
    (void)version;
    if (*upload_size > 0) {
        if (request_is(*request, "POST"))
            body_append(*request, upload, *upload_size);
        *upload_size = 0;
        return MHD_YES;
    }
    if (*request)
        return respond(*request);
    struct request *fresh = *request = malloc(sizeof *fresh);
    if (!fresh)
        return MHD_NO;
    *fresh =
        (struct request){.site = site, .connection = connection, .method = method, .path = path};
    fresh->site->request_count++;
    return take_head(fresh);
}

void dispatch_completed(void *site, struct MHD_Connection *connection, void **request,
                        enum MHD_RequestTerminationCode why)
{
    (void)site;
    (void)why;
    deadline_renew(connection);
    struct request *over = *request;
    if (!over)
        return;
    job_free(over->job);
    body_free(over);
    over->site->request_count--;
    free(over);
    *request = NULL;
}
