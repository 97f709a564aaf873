#include "server/mcp/exchange.h"

#include <stdlib.h>
#include <string.h>

#include "server/api/json_text.h"
#include "server/api/text.h"
#include "server/mcp/tools.h"

#define META "io.modelcontextprotocol/"
#define LIST_LIFE_MS 3600000
/* Models scale larger pictures down, and then aim in pixels that are not ours. */
#define VIEW_WIDTH 1280
#define VIEW_HEIGHT 800
#define SETTLE_TIMEOUT_MS 3000

enum rpc_error {
    RPC_PARSE = -32700,
    RPC_REQUEST = -32600,
    RPC_METHOD = -32601,
    RPC_PARAMS = -32602,
    RPC_INTERNAL = -32603,
    RPC_HEADER = -32020,
    RPC_VERSION = -32022,
};

/* The first is the stateless one. */
static const char *const versions[] = {"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26",
                                       "2024-11-05"};

static const char instructions[] =
    "These tools show and drive one screen. Coordinates are pixels of the pictures that "
    "screenshot and the actions return, from the top left. Each action waits until the screen "
    "has answered and returns the new picture, or says that nothing changed, so no screenshot or "
    "pause is needed after it. Where elements lists something, aim with on instead of x and y, as "
    "in {\"name\": \"OK\"} or {\"ref\": \"e12\"}: the action waits for it by itself.";

struct mcp_exchange {
    struct mcp_options options;
    bool has_headers;
    struct mcp_headers headers;
    struct mcp_batch batch;

    /* Of the current message. */
    json_t *id, *params, *reply;
    enum mcp_outcome outcome;
    bool stateless;
    struct tool_call call;
};

void mcp_default_view(struct view_params *view)
{
    struct view_shape *shape = &view->shape;
    if (shape->scale > 0 || shape->box_width || shape->box_height)
        return;
    shape->box_width = VIEW_WIDTH;
    shape->box_height = VIEW_HEIGHT;
    shape->exact = false;
}

struct wait_options mcp_default_wait(void)
{
    struct wait_options wait = wait_for_reaction();
    wait.timeout_ms = SETTLE_TIMEOUT_MS;
    return wait;
}

static const char *text_at(const json_t *object, const char *name)
{
    return json_string_value(json_object_get(object, name));
}

static bool is_same(const char *text, const char *other)
{
    return text && other && strcmp(text, other) == 0;
}

static const char *known_version(const char *version)
{
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (is_same(version, versions[i]))
            return versions[i];
    }
    return NULL;
}

static json_t *all_versions(void)
{
    json_t *list = json_array();
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        json_array_append_new(list, json_string(versions[i]));
    return list;
}

static json_t *identity(void)
{
    return json_pack("{ss ss}", "name", "tilecast", "version", TILECAST_VERSION);
}

/* Takes `text` and `data`, which may be NULL. */
static json_t *error_reply(json_t *id, enum rpc_error code, json_t *text, json_t *data)
{
    return json_pack("{ss sO* s{si so so*}}", "jsonrpc", "2.0", "id", id, "error", "code", code,
                     "message", text, "data", data);
}

json_t *mcp_failure(json_t *id, const struct error *why)
{
    return error_reply(id, RPC_INTERNAL, json_of_error(why), NULL);
}

static void refuse(struct mcp_exchange *exchange, enum rpc_error code, const char *text,
                   json_t *data)
{
    exchange->reply = error_reply(exchange->id, code, json_string(text), data);
    exchange->outcome = MCP_MALFORMED;
}

/* Takes the result. */
static void answer(struct mcp_exchange *exchange, json_t *result)
{
    if (exchange->stateless)
        json_object_update_new(result, json_pack("{ss s{so}}", "resultType", "complete", "_meta",
                                                 META "serverInfo", identity()));
    exchange->reply =
        result ? json_pack("{ss sO so}", "jsonrpc", "2.0", "id", exchange->id, "result", result)
               : error_reply(exchange->id, RPC_INTERNAL, json_string("out of memory"), NULL);
}

/* What is listed depends on the token, so no cache may share it. */
static void answer_for_cache(struct mcp_exchange *exchange, json_t *result)
{
    if (exchange->stateless)
        json_object_update_new(
            result, json_pack("{si ss}", "ttlMs", LIST_LIFE_MS, "cacheScope", "private"));
    answer(exchange, result);
}

static void initialize(struct mcp_exchange *exchange)
{
    const char *version = known_version(text_at(exchange->params, "protocolVersion"));
    if (exchange->options.memory) /* a new client has seen nothing */
        exchange->options.memory->cancellations++;
    answer(exchange,
           json_pack("{ss s{s{}} so ss}", "protocolVersion",
                     version && version != versions[0] ? version : versions[1], "capabilities",
                     "tools", "serverInfo", identity(), "instructions", instructions));
}

static void discover(struct mcp_exchange *exchange)
{
    exchange->stateless = true;
    answer_for_cache(exchange, json_pack("{so s{s{}} ss}", "supportedVersions", all_versions(),
                                         "capabilities", "tools", "instructions", instructions));
}

static void call_tool(struct mcp_exchange *exchange)
{
    exchange->call = (struct tool_call){.options = exchange->options};
    exchange->call.tool = tools_find(text_at(exchange->params, "name"));
    exchange->call.json = json_object_get(exchange->params, "arguments");
    if (!exchange->call.tool)
        exchange->reply =
            error_reply(exchange->id, RPC_PARAMS,
                        json_string("there is no such tool: tools/list names them"), NULL);
}

static void dispatch(struct mcp_exchange *exchange, const char *method)
{
    if (is_same(method, "initialize")) {
        initialize(exchange);
    } else if (is_same(method, "ping")) {
        answer(exchange, json_object());
    } else if (is_same(method, "server/discover")) {
        discover(exchange);
    } else if (is_same(method, "tools/list")) {
        answer_for_cache(exchange, json_pack("{so}", "tools", tools_list(&exchange->options)));
    } else if (is_same(method, "tools/call")) {
        call_tool(exchange);
    } else {
        refuse(exchange, RPC_METHOD, "there is no such method: this server has tools alone", NULL);
        /* To an older client, a 404 would mean that its session is over. */
        exchange->outcome = exchange->stateless ? MCP_NO_SUCH_METHOD : MCP_ANSWERED;
    }
}

struct mcp_headers mcp_headers_of(const json_t *message)
{
    const json_t *params = json_object_get(message, "params");
    return (struct mcp_headers){text_at(json_object_get(params, "_meta"), META "protocolVersion"),
                                text_at(message, "method"), text_at(params, "name")};
}

static bool agree(const struct mcp_headers *sent, const struct mcp_headers *meant)
{
    /* The name of a tool that is not ours may come encoded. */
    return is_same(sent->version, meant->version) && is_same(sent->method, meant->method) &&
           (!tools_find(meant->name) || is_same(sent->name, meant->name));
}

static void take_request(struct mcp_exchange *exchange, const json_t *message)
{
    const struct mcp_headers *sent = exchange->has_headers ? &exchange->headers : NULL;
    struct mcp_headers meant = mcp_headers_of(message);
    const char *version = meant.version ? meant.version : sent ? sent->version : NULL;
    const json_t *meta = json_object_get(exchange->params, "_meta");
    exchange->stateless = is_same(version, versions[0]);
    if (version && !known_version(version))
        refuse(
            exchange, RPC_VERSION, "this version of the protocol is not supported",
            json_pack("{so so*}", "supported", all_versions(), "requested", json_string(version)));
    else if (exchange->stateless &&
             !(meant.version && json_is_object(json_object_get(meta, META "clientCapabilities"))))
        refuse(exchange, RPC_PARAMS,
               "_meta needs " META "protocolVersion and " META "clientCapabilities", NULL);
    else if (sent && meant.version && !agree(sent, &meant))
        refuse(exchange, RPC_HEADER,
               "MCP-Protocol-Version, Mcp-Method and Mcp-Name must repeat what the message says",
               NULL);
    else
        dispatch(exchange, meant.method);
}

static void take_message(struct mcp_exchange *exchange, const json_t *message)
{
    json_t *id = json_object_get(message, "id");
    exchange->id = json_is_string(id) || json_is_integer(id) ? id : NULL;
    exchange->params = json_object_get(message, "params");
    bool is_reply = json_object_get(message, "result") || json_object_get(message, "error");
    if (!is_same(text_at(message, "jsonrpc"), "2.0") ||
        (!is_reply && (!text_at(message, "method") || id != exchange->id)))
        refuse(exchange, RPC_REQUEST, "expected one JSON-RPC 2.0 message, with a method", NULL);
    else if (id && !is_reply)
        take_request(exchange, message);
    else if (is_same(text_at(message, "method"), "notifications/cancelled") &&
             exchange->options.memory)
        exchange->options.memory->cancellations++;
}

struct mcp_batch mcp_batch_of(json_t *received)
{
    bool is_array = json_array_size(received) > 0;
    return (struct mcp_batch){is_array ? json_copy(received) : json_pack("[O*]", received),
                              .replies = json_array(), .is_array = is_array};
}

json_t *mcp_batch_next(struct mcp_batch *batch, json_t *reply)
{
    json_array_append_new(batch->replies, reply);
    json_decref(batch->current);
    batch->current = json_incref(json_array_get(batch->waiting, 0));
    json_array_remove(batch->waiting, 0);
    return batch->current;
}

json_t *mcp_batch_reply(const struct mcp_batch *batch)
{
    json_t *first = json_array_get(batch->replies, 0);
    return first && batch->is_array ? batch->replies : first;
}

void mcp_batch_free(struct mcp_batch *batch)
{
    json_decref(batch->waiting);
    json_decref(batch->current);
    json_decref(batch->replies);
}

struct mcp_exchange *mcp_open(const struct mcp_options *options, json_t *message,
                              const struct mcp_headers *headers)
{
    struct mcp_exchange *exchange = malloc(sizeof *exchange);
    if (!exchange)
        return NULL;
    bool is_too_long = json_array_size(message) > MCP_BATCH_MAX;
    *exchange = (struct mcp_exchange){*options, headers != NULL,
                                      .batch = mcp_batch_of(is_too_long ? NULL : message)};
    if (headers)
        exchange->headers = *headers;
    if (!message)
        refuse(exchange, RPC_PARSE, "the message is not valid JSON", NULL);
    else if (is_too_long)
        refuse(exchange, RPC_REQUEST,
               "a batch may have at most " TEXT_OF(MCP_BATCH_MAX) " messages", NULL);
    return exchange;
}

void mcp_close(struct mcp_exchange *exchange)
{
    if (!exchange)
        return;
    if (exchange->call.tool)
        json_decref(exchange->call.result);
    tool_call_release(&exchange->call);
    mcp_batch_free(&exchange->batch);
    json_decref(exchange->reply);
    free(exchange);
}

static struct job *advance_call(struct mcp_exchange *exchange, const struct answer *job_answer)
{
    if (!exchange->call.tool)
        return NULL;
    struct job *job = tool_call_advance(&exchange->call, job_answer);
    if (!job) {
        answer(exchange, exchange->call.result);
        tool_call_release(&exchange->call);
        exchange->call.tool = NULL;
    }
    return job;
}

struct job *mcp_next(struct mcp_exchange *exchange, const struct answer *job_answer)
{
    struct job *job = advance_call(exchange, job_answer);
    while (!job) {
        const json_t *message = mcp_batch_next(&exchange->batch, exchange->reply);
        exchange->reply = NULL;
        if (!message)
            break;
        take_message(exchange, message);
        job = advance_call(exchange, NULL);
    }
    return job;
}

json_t *mcp_reply(const struct mcp_exchange *exchange, enum mcp_outcome *outcome)
{
    *outcome = exchange->batch.is_array ? MCP_ANSWERED : exchange->outcome;
    return mcp_batch_reply(&exchange->batch);
}

static bool is_read_only_tool(const char *name)
{
    const struct tool *tool = tools_find(name);
    return tool && tool->effect == TOOL_READS;
}

/* Whether it is anything but a window's title. Of elements, only control may learn. */
static bool may_be_element(const json_t *target)
{
    bool is_window = json_object_size(target) == 1 && json_object_get(target, "title");
    return target && !json_is_null(target) && !is_window && !is_same(json_string_value(target), "");
}

bool mcp_is_read_only(const json_t *message)
{
    struct mcp_headers meant = mcp_headers_of(message);
    const json_t *arguments = json_object_get(json_object_get(message, "params"), "arguments");
    if (!is_same(meant.method, "tools/call"))
        return meant.method;
    return is_read_only_tool(meant.name) && !may_be_element(json_object_get(arguments, "for")) &&
           !may_be_element(json_object_get(arguments, "gone"));
}

json_t *mcp_answer_at_once(json_t *message, const char *why_read_only)
{
    struct mcp_exchange *exchange =
        mcp_open(&(struct mcp_options){.why_read_only = why_read_only}, message, NULL);
    if (!exchange)
        return NULL;
    mcp_next(exchange, NULL);
    json_t *reply = json_incref(mcp_batch_reply(&exchange->batch));
    mcp_close(exchange);
    return reply;
}

void mcp_remove_control_tools(json_t *reply)
{
    json_t *tools = json_object_get(json_object_get(reply, "result"), "tools");
    for (size_t i = json_array_size(tools); i-- > 0;) {
        if (!is_read_only_tool(text_at(json_array_get(tools, i), "name")))
            json_array_remove(tools, i);
    }
}
