#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "server/client/ask.h"
#include "server/settings/urls.h"
#include "server/stdio/responder.h"

#define PATIENCE_S 120
#define HEADER_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_-"

struct bridge {
    struct responder responder;
    struct listen_address address;
    const char *token;
    char *method_and_path;
    int stop_fd;
    bool may_control; /* whatever the token allows */
};

/* A value that a header cannot hold is left out, which the server then refuses. */
static void add_header(struct error *lines, const char *name, const char *value)
{
    if (value && strlen(value) < 64 && !value[strspn(value, HEADER_LETTERS)])
        error_describe(lines, "%s%s: %s\r\n", lines->text, name, value);
}

static int pass_on(const struct bridge *bridge, const json_t *message, int cancel_fd,
                   json_t **reply, struct error *err)
{
    struct mcp_headers repeated = mcp_headers_of(message);
    struct error lines = {.text = "Content-Type: application/json\r\n"};
    add_header(&lines, "MCP-Protocol-Version", repeated.version);
    add_header(&lines, "Mcp-Method", repeated.method);
    add_header(&lines, "Mcp-Name", repeated.name);
    char *text = json_dumps(message, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!text)
        return error_no_memory(err);
    struct question question = {&bridge->address,
                                bridge->token,
                                bridge->method_and_path,
                                lines.text,
                                text,
                                PATIENCE_S,
                                {cancel_fd, bridge->stop_fd}};
    int http_status, fd = ask_server(&question, &http_status, err);
    free(text);
    FILE *body = fd < 0 ? NULL : fdopen(fd, "r");
    if (!body)
        return fd < 0 ? fd : error_no_memory(err);
    *reply = json_loadf(body, 0, NULL);
    fclose(body);
    if (json_object_get(*reply, "jsonrpc") || http_status == 202)
        return 0;
    const char *words = json_string_value(json_object_get(*reply, "error"));
    error_describe(err, "the server answered %d: %s", http_status,
                   words ? words : "it is no tilecast");
    json_decref(*reply);
    return FAULT_FAILED;
}

static json_t *respond(struct responder *responder, json_t *message, int cancel_fd)
{
    json_t *id = json_object_get(message, "id"), *reply = NULL;
    struct error err;
    const struct bridge *bridge = (struct bridge *)responder;
    if (!bridge->may_control && !mcp_is_read_only(message))
        reply = mcp_answer_at_once(message, CONTROL_IS_OFF);
    else if (pass_on(bridge, message, cancel_fd, &reply, &err) < 0)
        reply = id ? mcp_failure(id, &err) : NULL;
    if (!bridge->may_control)
        mcp_remove_control_tools(reply);
    return reply;
}

static void close_bridge(struct responder *responder)
{
    free(((struct bridge *)responder)->method_and_path);
    free(responder);
}

/* The picture settings, as parameters. They come first, and so count before those of the URL. */
static void write_view(FILE *query, const struct settings *settings)
{
    const struct view_shape *shape = &settings->view.shape;
    if (shape->scale > 0)
        fprintf(query, "scale=%f&", shape->scale);
    if (shape->box_width)
        fprintf(query, "width=%d&", shape->box_width);
    if (shape->box_height)
        fprintf(query, "height=%d&", shape->box_height);
    if (shape->exact)
        fputs("fit=exact&", query);
    if (settings->gray_given)
        fprintf(query, "gray=%d&", shape->gray);
    if (settings->cursor_given)
        fprintf(query, "cursor=%d&", shape->cursor);
}

static int aim(struct bridge *bridge, const struct settings *settings, struct error *err)
{
    struct server_url url;
    if (server_url_parse(settings->url, &url, err) < 0)
        return FAULT_INVALID;
    size_t size;
    FILE *line = open_memstream(&bridge->method_and_path, &size);
    if (!line)
        return error_no_memory(err);
    fprintf(line, "POST %.*s/mcp?", (int)url.path.length, url.path.start);
    write_view(line, settings);
    fwrite(url.query.start, 1, url.query.length, line);
    if (fclose(line) != 0)
        return error_no_memory(err);
    bridge->address = url.address;
    return listen_address_resolve(&bridge->address, err);
}

int bridge_open(struct responder **out, const struct settings *settings, int stop_fd,
                struct error *err)
{
    struct bridge *bridge = calloc(1, sizeof *bridge);
    if (!bridge)
        return error_no_memory(err);
    bridge->responder = (struct responder){respond, close_bridge};
    bridge->stop_fd = stop_fd;
    bridge->token = settings->url_token;
    bridge->may_control = settings->control;
    int status = aim(bridge, settings, err);
    if (status < 0)
        close_bridge(&bridge->responder);
    else
        *out = &bridge->responder;
    return status;
}
