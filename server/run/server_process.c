#include "server/run/server_process.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "server/api/secret.h"
#include "server/run/children.h"
#include "server/serve.h"

enum report_kind {
    REPORT_READY,
    REPORT_RECORDING_FAILED,
    REPORT_STOPPED, /* with the error that stopped it, if one did */
};

struct report {
    enum report_kind kind;
    struct error error;
};

static void send_report(int fd, enum report_kind kind, const char *text)
{
    struct report report = {kind};
    snprintf(report.error.text, sizeof report.error.text, "%s", text);
    (void)!write(fd, &report, sizeof report); /* it fails only if the supervisor is gone */
}

static void report_recording_failure(void *fd, const struct error *why)
{
    send_report(*(int *)fd, REPORT_RECORDING_FAILED, why->text);
}

static _Noreturn void run_server(struct server_options options, int report_fd)
{
    prctl(PR_SET_NAME, HELPER_PREFIX "server");
    children_redirect(open(_PATH_DEVNULL, O_WRONLY | O_CLOEXEC));
    options.recorder.on_failure = report_recording_failure;
    options.recorder.context = &report_fd;
    struct server *server;
    struct error err;
    int status = serve_start(&server, &options, &err);
    if (status == 0) {
        send_report(report_fd, REPORT_READY, "");
        status = server_join(server, &err);
    }
    send_report(report_fd, REPORT_STOPPED, status < 0 ? err.text : "");
    int exit_status = status < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
    serve_close(server, exit_status);
    exit(exit_status);
}

/* A server that listens on every address is reached on loopback. */
static void write_url(const struct listen_address *address, int port, char *out, size_t size)
{
    char host[INET6_ADDRSTRLEN];
    if (address->socket.any.sa_family == AF_INET) {
        const struct in_addr *ipv4 = &address->socket.ipv4.sin_addr;
        inet_ntop(AF_INET, ipv4, host, sizeof host);
        snprintf(out, size, "http://%s:%d", ipv4->s_addr ? host : "127.0.0.1", port);
    } else {
        const struct in6_addr *ipv6 = &address->socket.ipv6.sin6_addr;
        inet_ntop(AF_INET6, ipv6, host, sizeof host);
        snprintf(out, size, "http://[%s]:%d", IN6_IS_ADDR_UNSPECIFIED(ipv6) ? "::1" : host, port);
    }
}

int server_process_start(struct server_process *server, const struct settings *settings,
                         const char *framebuffer, struct recording_writer *recording,
                         struct environment *environment, struct error *err)
{
    struct listener listener;
    int status = listener_open(&listener, settings, err);
    if (status < 0)
        return status;
    write_url(&settings->listen, listener.port, environment->url, sizeof environment->url);

    char source[] = "x11", display[32];
    /* With a bare :N, XCB tries TCP once Xvfb is gone. */
    snprintf(display, sizeof display, "unix/%s", environment->display);
    struct secret view_token = secret_new(), control_token = secret_new();
    struct settings own = *settings;
    own.source = source;
    own.display = display;
    own.framebuffer = access(framebuffer, R_OK) == 0 ? (char *)framebuffer : NULL;
    own.skips_first_grab = true;
    own.control = !settings_confined(settings);
    snprintf(server->viewer_url, sizeof server->viewer_url, "%s/%s%s", environment->url,
             own.token ? "" : "?token=", own.token ? "" : view_token.hex);
    if (!own.token)
        own.token = view_token.hex;
    if (own.control && !own.control_token)
        own.control_token = control_token.hex;
    snprintf(environment->token, sizeof environment->token, "%s",
             own.control ? own.control_token : own.token);

    pid_t pid = children_fork(SIGTERM, &server->report_fd, err);
    if (pid == 0) {
        environment_apply(environment); /* for itself, and for what it launches */
        run_server((struct server_options){&own, &listener, {recording}}, server->report_fd);
    }
    listener_close(&listener);
    if (pid < 0)
        return pid;
    server->pid = pid;
    return 0;
}

bool server_process_read(struct server_process *server)
{
    struct report report;
    if (read(server->report_fd, &report, sizeof report) != sizeof report)
        return false;
    server->is_ready |= report.kind == REPORT_READY;
    server->has_stopped |= report.kind == REPORT_STOPPED;
    *(report.kind == REPORT_RECORDING_FAILED ? &server->recording_error : &server->error) =
        report.error;
    return true;
}

void server_process_ended(struct server_process *server, int wait_status, struct error *end)
{
    close(server->report_fd);
    server->pid = 0;
    if (server->error.text[0])
        error_describe(end, "the server failed: %s", server->error.text);
    else
        children_describe_end("the server", wait_status, end);
}
