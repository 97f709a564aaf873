#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "input/json_bytes.h"
#include "server/client/ask.h"
#include "server/stdio/responder.h"
#include "server/values/text.h"
#include "server/values/values.h"

#define PATIENCE_S 120
#define HEADER_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/_-"

struct bridge {
    struct responder responder;
    struct listen_address address;
    const char *token;
    char *method_and_path;
};

/* A value that a header cannot hold is left out, which the server then refuses. */
static void add_header(struct error *lines, const char *name, const char *value)
{
    if (value && strlen(value) < 64 && !value[strspn(value, HEADER_LETTERS)])
        error_set(lines, 0, "%s%s: %s\r\n", lines->text, name, value);
}

static int pass_on(const struct bridge *bridge, const struct bytes *text, const json_t *message,
                   json_t **reply, struct error *err)
{
    struct mcp_headers repeated = mcp_headers_of(message);
    struct error lines = {.text = "Content-Type: application/json\r\n"};
    add_header(&lines, "MCP-Protocol-Version", repeated.version);
    add_header(&lines, "Mcp-Method", repeated.method);
    add_header(&lines, "Mcp-Name", repeated.name);
    struct question question = {&bridge->address, bridge->token, bridge->method_and_path,
                                lines.text,       text,          PATIENCE_S};
    int http_status, fd = ask_server(&question, &http_status, err);
    FILE *body = fd < 0 ? NULL : fdopen(fd, "r");
    if (!body)
        return fd < 0 ? fd : error_no_memory(err);
    *reply = json_loadf(body, 0, NULL);
    fclose(body);
    if (json_object_get(*reply, "jsonrpc") || http_status == 202)
        return 0;
    const char *words = json_string_value(json_object_get(*reply, "error"));
    error_set(err, 0, "the server answered %d: %s", http_status,
              words ? words : "it is no tilecast");
    json_decref(*reply);
    return -EIO;
}

static json_t *respond(struct responder *responder, const struct bytes *text)
{
    json_t *message = json_of_bytes(text->data, text->size, 0, NULL), *reply = NULL;
    json_t *id = json_object_get(message, "id");
    struct error err;
    if (pass_on((struct bridge *)responder, text, message, &reply, &err) < 0)
        reply = id ? mcp_failure(id, &err) : NULL;
    json_decref(message);
    return reply;
}

static void close_bridge(struct responder *responder)
{
    free(((struct bridge *)responder)->method_and_path);
    free(responder);
}

/* http://HOST[:PORT][/PATH][/mcp][?QUERY], with or without the scheme; or unix:PATH. */
static int read_url(struct bridge *bridge, const char *url, struct error *err)
{
    struct span rest = span_trimmed(url);
    span_skip(&rest, "http://");
    bool is_socket = strncmp(rest.start, "unix:", strlen("unix:")) == 0;
    int host_length = (int)(is_socket ? rest.length : strcspn(rest.start, "/? "));
    const char *path = rest.start + host_length, *query = path + strcspn(path, "? ");
    const char *colon = memrchr(rest.start, ':', (size_t)host_length);
    char host[sizeof bridge->address.host + 16];
    snprintf(host, sizeof host, "%.*s%s", host_length, rest.start,
             colon && path[-1] != ']' ? "" : ":80");
    if (strstr(rest.start, "://") || listen_address_parse("url", host, &bridge->address, err) < 0)
        return value_refuse(
            err, "url", url,
            "http://HOST:PORT or unix:PATH. For HTTPS, give the client the server's /mcp itself");
    int length = (int)(query - path);
    length -= length > 0 && path[length - 1] == '/';
    length -= length >= 4 && strncmp(path + length - 4, "/mcp", 4) == 0 ? 4 : 0;
    if (asprintf(&bridge->method_and_path, "POST %.*s/mcp%.*s", length, path,
                 (int)strcspn(query, " \r\n"), query) < 0)
        return error_no_memory(err);
    return listen_address_resolve(&bridge->address, err);
}

int bridge_open(struct responder **out, const struct settings *settings, int stop_fd,
                struct error *err)
{
    (void)stop_fd;
    struct bridge *bridge = calloc(1, sizeof *bridge);
    if (!bridge)
        return error_no_memory(err);
    bridge->responder = (struct responder){respond, close_bridge};
    bridge->token = settings->control_token ? settings->control_token : settings->url_token;
    int status = read_url(bridge, settings->url, err);
    if (status < 0)
        close_bridge(&bridge->responder);
    else
        *out = &bridge->responder;
    return status;
}
