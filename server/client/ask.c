#include "server/client/ask.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/portable.h"

static void set_patience(int fd, time_t seconds)
{
    const struct timeval limit = {.tv_sec = seconds};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
}

/* HTTP/1.0 gets a body with no chunks. */
static bool send_question(int fd, const struct question *question)
{
    const char *body = question->body ? question->body : "";
    size_t size = strlen(body);
    const char *token = question->token;
    if (dprintf(fd, "%s HTTP/1.0\r\n%s%s%s%sContent-Length: %zu\r\n\r\n", question->method_and_path,
                token ? "Authorization: Bearer " : "", token ? token : "", token ? "\r\n" : "",
                question->headers, size) < 0)
        return false;
    /* If the server has refused the body, its reply says why. */
    if (size)
        send(fd, body, size, MSG_NOSIGNAL);
    return true;
}

static bool reply_begins(int fd, const struct question *question)
{
    struct pollfd fds[] = {{.fd = fd, .events = POLLIN},
                           {.fd = question->cancel_fds[0], .events = POLLIN},
                           {.fd = question->cancel_fds[1], .events = POLLIN}};
    while (poll(fds, COUNT_OF(fds), 1000 * question->patience_s) < 0 && errno == EINTR)
        continue;
    return fds[0].revents;
}

/* A byte at a time, which leaves the body in the socket. */
static int read_head(int fd, const struct question *question, int *http_status, struct error *err)
{
    if (!reply_begins(fd, question))
        return error_set(err, FAULT_FAILED, "the server did not answer");
    char head[4096] = "";
    size_t size = 0;
    while (size < 4 || memcmp(head + size - 4, "\r\n\r\n", 4) != 0) {
        if (size == sizeof head - 1 || recv(fd, head + size++, 1, 0) != 1)
            return error_set(err, FAULT_FAILED, "the server did not answer");
    }
    *http_status = (int)strtol(head + strcspn(head, " "), NULL, 10);
    return 0;
}

int ask_server(const struct question *question, int *http_status, struct error *err)
{
    const struct listen_address *address = question->address;
    int fd = socket(address->socket.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return error_set(err, FAULT_FAILED, "cannot make a socket: %s", strerror(errno));
    set_patience(fd, question->patience_s);
    bool sent =
        connect(fd, &address->socket.any, address->socket_size) == 0 && send_question(fd, question);
    int status = sent
                     ? read_head(fd, question, http_status, err)
                     : error_set(err, FAULT_FAILED, "cannot reach the server: %s", strerror(errno));
    if (status < 0) {
        close(fd);
        return status;
    }
    set_patience(fd, 0);
    return fd;
}
