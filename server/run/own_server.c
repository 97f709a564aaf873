#include "server/run/own_server.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/api/text.h"
#include "server/client/ask.h"
#include "server/run/children.h"
#include "server/serve.h"

#define PATIENCE_S 10

static _Noreturn void become_server(struct own_server *server, struct settings settings,
                                    const struct environment *environment, int log_fd)
{
    prctl(PR_SET_NAME, TIDY_PREFIX "server");
    children_redirect(log_fd);
    setenv("XAUTHORITY", environment->authority, true);
    char source[] = "x11", display[32];
    /* With a bare :N, XCB tries TCP once Xvfb is gone. */
    snprintf(display, sizeof display, "unix/%s", environment->display);
    settings.source = source;
    settings.display = display;
    settings.framebuffer =
        access(environment->framebuffer, R_OK) == 0 ? strdup(environment->framebuffer) : NULL;
    settings.listens_first = true;
    settings.max_clients++; /* the recorder */
    if (!settings.token)
        settings.token = server->view_token.hex;
    settings.control = !settings_confined(&settings);
    if (settings.control && !settings.control_token)
        settings.control_token = server->control_token.hex;
    exit(serve_run(&settings));
}

static const char *strongest_token(const struct own_server *server, const struct settings *settings)
{
    if (settings_confined(settings))
        return settings->token ? settings->token : server->view_token.hex;
    return settings->control_token ? settings->control_token : server->control_token.hex;
}

int own_server_start(struct own_server *server, const struct settings *settings,
                     const struct environment *environment, struct error *err)
{
    *server = (struct own_server){
        .view_token = secret_new(), .control_token = secret_new(), .address = settings->listen};
    server->token = strongest_token(server, settings);
    /* Neither side may ever wait for the other. */
    pid_t pid = children_fork_with_pipe(O_NONBLOCK, &server->log_fd, err);
    if (pid == 0)
        become_server(server, *settings, environment, server->log_fd);
    if (pid < 0)
        return pid;
    server->pid = pid;
    return 0;
}

/* One that listens on every address is reached on loopback. */
static void settle_address(struct listen_address *address, int port)
{
    struct sockaddr_in *ipv4 = &address->socket.ipv4;
    struct sockaddr_in6 *ipv6 = &address->socket.ipv6;
    address->port = port;
    if (address->socket.any.sa_family == AF_INET) {
        ipv4->sin_port = htons((uint16_t)port);
        if (ipv4->sin_addr.s_addr == htonl(INADDR_ANY))
            ipv4->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
        inet_ntop(AF_INET, &ipv4->sin_addr, address->host, sizeof address->host);
    } else {
        ipv6->sin6_port = htons((uint16_t)port);
        if (IN6_IS_ADDR_UNSPECIFIED(&ipv6->sin6_addr))
            ipv6->sin6_addr = in6addr_loopback;
        inet_ntop(AF_INET6, &ipv6->sin6_addr, address->host, sizeof address->host);
    }
}

static void take_line(struct own_server *server)
{
    struct span line = span_of(server->line.text);
    span_skip(&line, "tilecast: ");
    error_describe(&server->last_words, "%s", line.start);
    if (span_skip(&line, "serving http:") && strchr(line.start, ':')) {
        settle_address(&server->address, (int)strtol(strrchr(line.start, ':') + 1, NULL, 10));
        server->is_ready = true;
    }
    server->line.text[0] = '\0';
}

void own_server_read_log(struct own_server *server)
{
    char text[1024];
    for (ssize_t size; (size = read(server->log_fd, text, sizeof text)) > 0;) {
        for (ssize_t i = 0; i < size; i++) {
            if (text[i] == '\n')
                take_line(server);
            else
                error_describe(&server->line, "%s%c", server->line.text, text[i]);
        }
    }
}

void own_server_describe(const struct own_server *server, struct environment *environment)
{
    const struct listen_address *address = &server->address;
    bool is_ipv6 = address->socket.any.sa_family == AF_INET6;
    snprintf(environment->url, sizeof environment->url, "http://%s%.*s%s:%d", is_ipv6 ? "[" : "",
             INET6_ADDRSTRLEN, address->host, is_ipv6 ? "]" : "", address->port);
    snprintf(environment->token, sizeof environment->token, "%s", server->token);
}

int own_server_ask(const struct own_server *server, const char *method_and_path,
                   const char *headers, struct error *err)
{
    struct question question = {&server->address,         server->token,
                                method_and_path,          headers,
                                .patience_s = PATIENCE_S, .cancel_fds = {-1, -1}};
    int http_status, fd = ask_server(&question, &http_status, err);
    if (fd < 0 || http_status == 200)
        return fd;
    char body[sizeof err->text] = "";
    recv(fd, body, sizeof body - 1, MSG_WAITALL);
    close(fd);
    return error_set(err, FAULT_FAILED, "the server answered %s", body);
}

struct error own_server_bury(struct own_server *server, int wait_status)
{
    own_server_read_log(server);
    close(server->log_fd);
    server->pid = 0;
    bool explained = WIFEXITED(wait_status) && WEXITSTATUS(wait_status) != EXIT_SUCCESS;
    struct error end = children_describe_end(wait_status);
    if (explained)
        error_describe(&end, "failed: %s", server->last_words.text);
    return end;
}
