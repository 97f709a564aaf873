#include "server/http/mcp.h"

#include "server/http/access.h"
#include "server/http/origins.h"
#include "server/http/parameters.h"
#include "server/http/reply.h"

static void send_reply(struct request *request)
{
    static const unsigned statuses[] = {[MCP_ANSWERED] = MHD_HTTP_OK,
                                        [MCP_MALFORMED] = MHD_HTTP_BAD_REQUEST,
                                        [MCP_NO_SUCH_METHOD] = MHD_HTTP_NOT_FOUND};
    enum mcp_verdict verdict;
    json_t *reply = mcp_reply(request->mcp, &verdict);
    if (reply)
        reply_send(request, statuses[verdict], response_of_json(json_incref(reply)));
    else
        reply_send(request, MHD_HTTP_ACCEPTED, response_of_nothing());
}

void mcp_route_continue(struct request *request, const struct answer *answer)
{
    struct answer refusal = {0};
    for (struct job *job; (job = mcp_next(request->mcp, answer)); answer = &refusal) {
        refusal.status = request_submit(request, job, &refusal.error);
        if (refusal.status == 0)
            return;
    }
    send_reply(request);
}

int mcp_route_start(struct request *request, struct error *err)
{
    struct mcp_terms terms = {.look.wait = mcp_default_wait()};
    int status = origins_check(request, err);
    /* A client with a mistyped token would else find the tools gone, and not learn why. */
    if (status >= 0 && !request->site->settings->token && request->site->settings->control &&
        request_header(request, "Authorization"))
        status = access_check_control(request, err);
    if (status >= 0)
        status = parameters_read_reaction(request, &terms.look, err);
    if (status < 0)
        return status;
    mcp_default_view(&terms.look.view);
    if (!request->has_control)
        terms.why_only_look = "this client may only look: it needs the server's control token";
    struct mcp_headers headers = {request_header(request, "MCP-Protocol-Version"),
                                  request_header(request, "Mcp-Method"),
                                  request_header(request, "Mcp-Name")};
    request->mcp = mcp_open(&terms, &request->body, &headers);
    if (!request->mcp)
        return error_no_memory(err);
    mcp_route_continue(request, NULL);
    return 0;
}
