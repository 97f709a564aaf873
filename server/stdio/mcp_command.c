/* `tilecast mcp`: the Model Context Protocol on standard input and output, a message to a line. */
#include <poll.h>
#include <string.h>
#include <unistd.h>

#include "server/api/json_text.h"
#include "server/commands/commands.h"
#include "server/commands/interruption.h"
#include "server/stdio/call_queue.h"

struct lines {
    struct responder *responder;
    struct call_queue *calls;
    struct bytes line;
    bool too_long; /* the rest of this line is passed over */
};

static bool has_method(const json_t *message, const char *method)
{
    const char *actual = mcp_headers_of(message).method;
    return actual && strcmp(actual, method) == 0;
}

static void cancel_if_asked(struct call_queue *calls, const json_t *message)
{
    if (has_method(message, "notifications/cancelled"))
        call_queue_cancel(calls, json_object_get(json_object_get(message, "params"), "requestId"));
}

/* Returns the reply, if it has one at once. The message is NULL if it is not JSON. */
static json_t *take_message(const struct lines *lines, json_t *message)
{
    cancel_if_asked(lines->calls, message);
    for (size_t i = 0; i < json_array_size(message); i++)
        cancel_if_asked(lines->calls, json_array_get(message, i));
    if (json_array_size(message) > 0 || has_method(message, "tools/call")) {
        call_queue_add(lines->calls, message);
        return NULL;
    }
    if (!json_is_object(message) || has_method(message, "ping"))
        return mcp_answer_at_once(message, CONTROL_IS_OFF);
    return lines->responder->respond(lines->responder, message, -1);
}

static bool is_blank(const struct bytes *line)
{
    for (size_t i = 0; i < line->size; i++) {
        if (line->data[i] > ' ')
            return false;
    }
    return true;
}

static int end_line(struct lines *lines, struct error *err)
{
    json_t *reply = NULL;
    if (lines->too_long) {
        error_describe(err, "the message is over the limit of %zu bytes", MCP_MESSAGE_MAX_BYTES);
        reply = mcp_failure(NULL, err);
    } else if (!is_blank(&lines->line)) {
        json_t *message = json_of_bytes(lines->line.data, lines->line.size, 0, NULL);
        reply = take_message(lines, message);
        json_decref(message);
    }
    lines->line.size = 0;
    lines->too_long = false;
    return stdio_send(reply, err);
}

static int take_input(struct lines *lines, const char *text, size_t size, struct error *err)
{
    int status = 0;
    for (const char *end = text + size; text < end && status == 0;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline ? newline : end) - text);
        lines->too_long |= lines->line.size + length > MCP_MESSAGE_MAX_BYTES;
        if (!lines->too_long)
            status = bytes_append(&lines->line, text, length, err);
        if (status == 0 && newline)
            status = end_line(lines, err);
        text = newline ? newline + 1 : end;
    }
    return status;
}

static int serve_lines(struct responder *responder, int stop_fd, struct error *err)
{
    struct lines lines = {responder};
    int status = call_queue_start(&lines.calls, responder, err);
    if (status < 0)
        return status;
    for (ssize_t size = 1; size > 0 && status == 0;) {
        struct pollfd fds[] = {{.fd = stop_fd, .events = POLLIN},
                               {.fd = STDIN_FILENO, .events = POLLIN}};
        if (poll(fds, COUNT_OF(fds), -1) <= 0)
            continue;
        if (fds[0].revents)
            break;
        char text[1 << 16];
        size = read(STDIN_FILENO, text, sizeof text);
        status = size > 0 ? take_input(&lines, text, (size_t)size, err) : end_line(&lines, err);
    }
    bytes_free(&lines.line);
    int queue_status = call_queue_finish(lines.calls, err);
    return queue_status < 0 ? queue_status : status;
}

int command_mcp(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    int stop_fd = interruption_catch(err);
    if (stop_fd < 0)
        return stop_fd;
    struct responder *responder;
    int status = settings->url ? remote_responder_open(&responder, settings, stop_fd, err)
                               : local_responder_open(&responder, settings, stop_fd, err);
    if (status < 0)
        return status;
    status = serve_lines(responder, stop_fd, err);
    int close_status = responder->close(responder, err);
    return close_status < 0 ? close_status : status;
}
