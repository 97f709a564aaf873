/* The Model Context Protocol over HTTP. */
#include "server/api/json_text.h"
#include "server/http/access.h"
#include "server/http/origins.h"
#include "server/http/query.h"
#include "server/http/reply.h"
#include "server/http/routes.h"

static struct mcp_memory *memory_of(const struct request *request)
{
    return &request->http->mcp_memories[request->has_control];
}

static void send_reply(struct request *request)
{
    static const unsigned statuses[] = {[MCP_ANSWERED] = MHD_HTTP_OK,
                                        [MCP_MALFORMED] = MHD_HTTP_BAD_REQUEST,
                                        [MCP_NO_SUCH_METHOD] = MHD_HTTP_NOT_FOUND};
    if (request_has_left(request))
        memory_of(request)->cancellations++;
    enum mcp_outcome outcome;
    json_t *reply = mcp_reply(request->mcp, &outcome);
    if (reply)
        reply_send(request, statuses[outcome], response_of_json(json_incref(reply)));
    else
        reply_send(request, MHD_HTTP_ACCEPTED, response_of_nothing());
}

void mcp_route_continue(struct request *request, const struct answer *answer)
{
    struct answer failure = {0};
    for (struct job *job; (job = mcp_next(request->mcp, answer)); answer = &failure) {
        failure.status = request_submit(request, job, &failure.error);
        if (failure.status == 0)
            return;
    }
    send_reply(request);
}

int mcp_route_start(struct request *request, struct error *err)
{
    struct mcp_options options = {.picture = request->params.picture,
                                  .memory = memory_of(request),
                                  .leaves_no_steps = !request->params.mark,
                                  .allows_launch = request->http->settings->allow_launch};
    int status = origins_check(request, err);
    /* A client with a mistyped token would else find the tools gone, and not learn why. */
    if (status >= 0 && !request->http->settings->token && request->http->settings->control &&
        request_header(request, "Authorization"))
        status = access_check_control(request, err);
    if (status < 0)
        return status;
    if (!query_get(request, "timeout"))
        options.picture.wait.timeout_ms = mcp_default_wait().timeout_ms;
    mcp_default_view(&options.picture.view);
    if (!request->has_control)
        options.why_read_only = "this client may only look: it needs the server's control token";
    struct mcp_headers headers = {request_header(request, "MCP-Protocol-Version"),
                                  request_header(request, "Mcp-Method"),
                                  request_header(request, "Mcp-Name")};
    json_t *message = json_of_bytes(request->body.data, request->body.size, 0, NULL);
    request->mcp = mcp_open(&options, message, &headers);
    json_decref(message);
    if (!request->mcp)
        return error_no_memory(err);
    mcp_route_continue(request, NULL);
    return 0;
}
