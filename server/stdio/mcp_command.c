#include "server/stdio/mcp_command.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "server/commands/interruption.h"
#include "server/report/report.h"
#include "server/stdio/responder.h"

struct lines {
    struct bytes line;
    bool too_long; /* the rest of this line is passed over */
};

/* Takes the reply, which may be NULL. */
static int print(json_t *reply, struct error *err)
{
    bool failed = reply && (json_dumpf(reply, stdout, REPORT_DUMP_FLAGS) < 0 || puts("") < 0 ||
                            fflush(stdout) != 0);
    int code = errno;
    json_decref(reply);
    return failed ? error_set(err, -code, "cannot write to standard output: %s", strerror(code))
                  : 0;
}

static bool is_blank(const struct bytes *line)
{
    for (size_t i = 0; i < line->size; i++) {
        if (line->data[i] > ' ')
            return false;
    }
    return true;
}

static int end_line(struct lines *lines, struct responder *responder, struct error *err)
{
    json_t *reply = NULL;
    if (lines->too_long) {
        error_set(err, 0, "the message is over the limit of %zu bytes", MCP_MESSAGE_MAX_BYTES);
        reply = mcp_failure(NULL, err);
    } else if (!is_blank(&lines->line)) {
        reply = responder->respond(responder, &lines->line);
    }
    lines->line.size = 0;
    lines->too_long = false;
    return print(reply, err);
}

static int take_input(struct lines *lines, const char *text, size_t size,
                      struct responder *responder, struct error *err)
{
    int status = 0;
    for (const char *end = text + size; text < end && status == 0;) {
        const char *newline = memchr(text, '\n', (size_t)(end - text));
        size_t length = (size_t)((newline ? newline : end) - text);
        lines->too_long |= lines->line.size + length > MCP_MESSAGE_MAX_BYTES;
        if (!lines->too_long)
            status = bytes_append(&lines->line, text, length, err);
        if (status == 0 && newline)
            status = end_line(lines, responder, err);
        text = newline ? newline + 1 : end;
    }
    return status;
}

/* One message at a time, so that actions keep their order. */
static int converse(struct responder *responder, int stop_fd, struct error *err)
{
    struct lines lines = {0};
    int status = 0;
    for (ssize_t size = 1; size > 0 && status == 0;) {
        struct pollfd fds[] = {{.fd = stop_fd, .events = POLLIN},
                               {.fd = STDIN_FILENO, .events = POLLIN}};
        if (poll(fds, COUNT_OF(fds), -1) <= 0)
            continue;
        if (fds[0].revents)
            break;
        char text[1 << 16];
        size = read(STDIN_FILENO, text, sizeof text);
        status = size > 0 ? take_input(&lines, text, (size_t)size, responder, err)
                          : end_line(&lines, responder, err);
    }
    bytes_free(&lines.line);
    return status;
}

int command_mcp(const struct invocation *call, struct error *err)
{
    const struct settings *settings = &call->settings;
    int stop_fd = interruption_catch(err);
    if (stop_fd < 0)
        return stop_fd;
    struct responder *responder;
    int status = settings->url ? bridge_open(&responder, settings, stop_fd, err)
                               : own_loop_open(&responder, settings, stop_fd, err);
    if (status < 0)
        return status;
    status = converse(responder, stop_fd, err);
    if (!interruption_came())
        raise(SIGTERM); /* which is how a loop is stopped */
    responder->close(responder);
    return status;
}
