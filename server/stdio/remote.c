#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "server/stdio/http_client.h"
#include "server/stdio/responder.h"

#define HEADER_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_-"

struct remote_responder {
    struct responder responder;
    struct http_client client;
    bool may_control; /* whatever the token allows */
};

/* A value that a header cannot hold is left out, which the server then refuses. */
static const char *header_value(const char *value)
{
    return value && strlen(value) < 64 && !value[strspn(value, HEADER_LETTERS)] ? value : NULL;
}

static int read_reply(const struct bytes *body, int http_status, json_t **reply, struct error *err)
{
    *reply = json_loadb((const char *)body->data, body->size, 0, NULL);
    if (json_object_get(*reply, "jsonrpc") || http_status == 202)
        return 0;
    const char *words = json_string_value(json_object_get(*reply, "error"));
    error_describe(err, "the server answered %d: %s", http_status,
                   words ? words : "it is no tilecast");
    json_decref(*reply);
    return FAULT_FAILED;
}

static int forward(const struct remote_responder *remote, const json_t *message, int cancel_fd,
                   json_t **reply, struct error *err)
{
    struct mcp_headers repeated = mcp_headers_of(message);
    const struct http_header headers[] = {
        {"Content-Type", "application/json"},
        {"MCP-Protocol-Version", header_value(repeated.version)},
        {"Mcp-Method", header_value(repeated.method)},
        {"Mcp-Name", header_value(repeated.name)},
        {0},
    };
    char *text = json_dumps(message, JSON_COMPACT | JSON_ENCODE_ANY);
    if (!text)
        return error_no_memory(err);
    struct bytes body = {0};
    int status = http_client_post(&remote->client, headers, text, cancel_fd, &body, err);
    if (status >= 0)
        status = read_reply(&body, status, reply, err);
    bytes_free(&body);
    free(text);
    return status;
}

static json_t *respond(struct responder *responder, json_t *message, int cancel_fd)
{
    json_t *id = json_object_get(message, "id"), *reply = NULL;
    struct error err;
    const struct remote_responder *remote = (struct remote_responder *)responder;
    if (!remote->may_control && !mcp_is_read_only(message))
        reply = mcp_answer_at_once(message, CONTROL_IS_OFF);
    else if (forward(remote, message, cancel_fd, &reply, &err) < 0)
        reply = id ? mcp_failure(id, &err) : NULL;
    if (!remote->may_control)
        mcp_remove_control_tools(reply);
    return reply;
}

static int close_remote(struct responder *responder, struct error *err)
{
    (void)err;
    free(((struct remote_responder *)responder)->client.target);
    free(responder);
    return 0;
}

static int write_target(struct http_client *client, const struct settings *settings,
                        struct error *err)
{
    const struct server_url *url = &client->server;
    size_t size;
    FILE *target = open_memstream(&client->target, &size);
    if (!target)
        return error_no_memory(err);
    fprintf(target, "%.*s/mcp?", (int)url->path.length, url->path.start);
    /* The flags come first, and so count before the parameters of the URL. */
    view_params_write(target, &settings->view);
    fwrite(url->query.start, 1, url->query.length, target);
    return fclose(target) == 0 ? 0 : error_no_memory(err);
}

int remote_responder_open(struct responder **out, const struct settings *settings, int stop_fd,
                          struct error *err)
{
    struct remote_responder *remote = malloc(sizeof *remote);
    if (!remote)
        return error_no_memory(err);
    *remote =
        (struct remote_responder){.responder = {respond, close_remote},
                                  .client = {.token = settings->url_token, .stop_fd = stop_fd},
                                  .may_control = settings->control};
    int status = server_url_parse(settings->url, &remote->client.server, err);
    if (status == 0)
        status = write_target(&remote->client, settings, err);
    if (status == 0 && (status = http_client_load(err)) < 0)
        error_describe(err,
                       "--url and TILECAST_URL need libcurl: %s; install libcurl4 (Debian, Ubuntu) "
                       "or libcurl (Fedora), or give --display to capture here",
                       err->text);
    if (status < 0)
        close_remote(&remote->responder, err);
    else
        *out = &remote->responder;
    return status;
}
