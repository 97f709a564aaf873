#include "server/serve.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/log.h"
#include "server/http/daemon.h"
#include "server/http/listener.h"

/* The signals are never taken, so after one the descriptor stays readable for all threads. */
static int open_stop_fd(struct error *err)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    int fd = signalfd(-1, &signals, SFD_CLOEXEC);
    return fd >= 0 ? fd : error_set(err, -EIO, "cannot watch for signals: %s", strerror(errno));
}

static int report_end(int status, const struct error *err)
{
    if (status >= 0 || status == -ECANCELED)
        return EXIT_SUCCESS;
    log_line("%s", err->text);
    return status == -EINVAL ? EXIT_USAGE : EXIT_FAILURE;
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
    struct error err;
    struct listener listener;
    int stop_fd = open_stop_fd(&err);
    /* Requests that come early wait in the socket's backlog until there is a picture. */
    int status = stop_fd < 0 ? stop_fd : listener_open(&listener, settings, &err);
    if (status >= 0) {
        status = serve_until_stopped(settings, &listener, stop_fd, &err);
        listener_close(&listener);
    }
    if (stop_fd >= 0)
        close(stop_fd);
    return report_end(status, &err);
}
