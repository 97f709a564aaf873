#include "server/serve.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/log.h"
#include "server/api/faults.h"
#include "server/api/secret.h"
#include "server/http/daemon.h"
#include "server/http/listener.h"
#include "server/http/peer_user.h"

/* The signals are never taken, so after one the descriptor stays readable for all threads. */
static int open_stop_fd(struct error *err)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    int fd = signalfd(-1, &signals, SFD_CLOEXEC);
    return fd >= 0 ? fd
                   : error_set(err, FAULT_FAILED, "cannot watch for signals: %s", strerror(errno));
}

static int report_end(int status, const struct error *err)
{
    if (status >= 0 || status == FAULT_CANCELLED)
        return EXIT_SUCCESS;
    log_line("%s", err->text);
    return fault_report(status, err).exit_status;
}

/* With no token, only our own user and root get in. A Unix socket's mode sees to that; on a port
 * the kernel names each client's user. Where it cannot, the server takes `spare_token` as its
 * token. */
static void guard_port(struct settings *settings, struct listener *listener, char *spare_token)
{
    if (settings->token || settings->no_auth || listener->path)
        return;
    struct error why;
    listener->peer_user_fd = peer_user_open(listener->fd, &why);
    if (listener->peer_user_fd >= 0)
        return;
    log_line("the users of this machine cannot be told apart (%s), so every client needs the token "
             "in the URL below; --token chooses another, and --no-auth admits all",
             why.text);
    settings->token = spare_token;
    size_t length = strlen(listener->url);
    snprintf(listener->url + length, sizeof listener->url - length, "?token=%s", spare_token);
}

static int serve_until_stopped(const struct settings *settings, struct listener *listener,
                               int stop_fd, struct error *err)
{
    struct loop *loop;
    int status = loop_start(&loop, settings, stop_fd, err);
    if (status < 0)
        return status;
    struct daemon *daemon;
    status = daemon_start(&daemon, settings, loop, listener, err);
    if (status < 0) {
        kill(getpid(), SIGTERM);
        loop_join(loop, &(struct error){0});
    } else {
        log_line("serving %s", listener->url);
        status = loop_join(loop, err);
        daemon_see_off(daemon);
        if (!loop_ended_whole(loop)) {
            listener_close(listener);
            _exit(report_end(status, err));
        }
        daemon_stop(daemon);
    }
    loop_free(loop);
    return status;
}

int serve_run(const struct settings *settings)
{
    struct settings own = *settings;
    struct secret spare_token = secret_new();
    own.max_clients = daemon_fit_clients(own.max_clients);
    struct error err;
    struct listener listener;
    int stop_fd = open_stop_fd(&err);
    /* Requests that come early wait in the socket's backlog until there is a picture. */
    int status = stop_fd < 0 ? stop_fd : listener_open(&listener, &own, &err);
    if (status >= 0) {
        guard_port(&own, &listener, spare_token.hex);
        status = serve_until_stopped(&own, &listener, stop_fd, &err);
        listener_close(&listener);
    }
    if (stop_fd >= 0)
        close(stop_fd);
    return report_end(status, &err);
}
