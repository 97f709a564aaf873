#include "server/server.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/thread.h"
#include "server/api/secret.h"
#include "server/http/daemon.h"
#include "server/http/peer_user.h"

enum server_state {
    SERVER_STARTING,
    SERVER_SERVING,
    SERVER_BUSY, /* it has stopped, but for a worker */
    SERVER_ENDED,
};

struct server {
    struct settings settings; /* a shallow copy, with the token and the limit that apply */
    struct secret own_token;
    struct listener listener;
    struct recorder_options recorder_options;
    pthread_t thread;

    /* A recorder needs the loop for one last grab, so the loop may stop later than was asked. */
    int stop_fd, loop_stop_fd;
    atomic_bool is_recording;

    /* These belong to the thread. While it serves, the holder may use the first two under the lock.
     */
    pthread_mutex_t loop_lock;
    bool loop_has_ended;
    struct loop *loop;
    struct recorder *recorder;
    struct daemon *daemon;

    pthread_mutex_t lock; /* for `state`. The fields after it are set before it changes. */
    pthread_cond_t changed;
    enum server_state state;
    int start_status, status;
    struct error error;
};

static void set_state(struct server *server, enum server_state state)
{
    pthread_mutex_lock(&server->lock);
    server->state = state;
    pthread_cond_broadcast(&server->changed);
    pthread_mutex_unlock(&server->lock);
}

/* Returns that state, or a later one. */
static enum server_state wait_for_state(struct server *server, enum server_state wanted)
{
    pthread_mutex_lock(&server->lock);
    while (server->state < wanted)
        pthread_cond_wait(&server->changed, &server->lock);
    enum server_state state = server->state;
    pthread_mutex_unlock(&server->lock);
    return state;
}

static int start_recorder(struct loop *loop, void *context, struct error *err)
{
    struct server *server = context;
    sigset_t holders = signals_block();
    int status =
        recorder_start(&server->recorder, server->recorder_options, &server->settings, loop, err);
    pthread_sigmask(SIG_SETMASK, &holders, NULL);
    server->is_recording = status == 0;
    return status;
}

static int start_parts(struct server *server, struct error *err)
{
    const struct settings *settings = &server->settings;
    int status = loop_start(&server->loop, settings, server->loop_stop_fd, err);
    if (status == 0 && server->recorder_options.writer)
        status = start_recorder(server->loop, server, err);
    if (status == 0)
        status = daemon_start(&server->daemon, settings, server->loop, &server->listener, err);
    return status;
}

static void serve(struct server *server)
{
    set_state(server, SERVER_SERVING);
    struct pollfd fds[] = {{.fd = server->stop_fd, .events = POLLIN},
                           {.fd = server->loop_stop_fd, .events = POLLIN}};
    while (poll(fds, COUNT_OF(fds), -1) <= 0)
        continue;
    if (server->is_recording && !fds[1].revents)
        recorder_grab_last_picture(server->recorder);
}

static void stop_parts(struct server *server)
{
    struct error err;
    eventfd_write(server->loop_stop_fd, 1);
    int status = loop_join(server->loop, &err);
    if (status < 0 && server->status == 0)
        server->status = error_set(&server->error, status, "%s", err.text);
    pthread_mutex_lock(&server->loop_lock);
    server->loop_has_ended = true;
    pthread_mutex_unlock(&server->loop_lock);
    recorder_finish(server->recorder, status < 0 ? &err : NULL);
    daemon_drain(server->daemon);
    if (loop_is_busy(server->loop)) {
        listener_unlink(&server->listener);
        set_state(server, SERVER_BUSY);
        loop_wait_for_workers(server->loop);
        daemon_drain(server->daemon);
    }
    daemon_stop(server->daemon);
    loop_free(server->loop);
}

/* Starting and stopping write to displays too, so they also run here, out of SIGPIPE's reach. */
static void *run(void *context)
{
    struct server *server = context;
    server->status = server->start_status = start_parts(server, &server->error);
    if (server->status == 0)
        serve(server);
    if (server->loop)
        stop_parts(server);
    listener_close(&server->listener);
    set_state(server, SERVER_ENDED);
    return NULL;
}

/* With no token, only our own user and root get in. A Unix socket's mode sees to that; on a port
 * the kernel names each client's user. Where it cannot, the server makes a token. */
static void guard_port(struct server *server)
{
    struct settings *settings = &server->settings;
    struct listener *listener = &server->listener;
    if (settings->token || settings->no_auth || listener->path)
        return;
    struct error why;
    listener->peer_user_fd = peer_user_open(listener->fd, &why);
    if (listener->peer_user_fd >= 0)
        return;
    log_to(settings->log,
           "the users of this machine cannot be told apart (%s), so every client needs the token "
           "in the URL below; --token chooses another, and --no-auth admits all",
           why.text);
    server->own_token = secret_new();
    settings->token = server->own_token.hex;
    size_t length = strlen(listener->url);
    snprintf(listener->url + length, sizeof listener->url - length, "?token=%s", settings->token);
}

static void release(struct server *server)
{
    close(server->stop_fd);
    close(server->loop_stop_fd);
    free(server);
}

int server_start(struct server **out, const struct server_options *options, struct error *err)
{
    struct listener listener;
    if (options->listener)
        listener = *options->listener;
    else if (listener_open(&listener, options->settings, err) < 0)
        return FAULT_FAILED;
    struct server *server = malloc(sizeof *server);
    if (!server) {
        listener_close(&listener);
        return error_no_memory(err);
    }
    *server = (struct server){.settings = *options->settings,
                              .listener = listener,
                              .recorder_options = options->recorder,
                              .stop_fd = eventfd_open(err),
                              .loop_stop_fd = eventfd_open(err),
                              .loop_lock = PTHREAD_MUTEX_INITIALIZER,
                              .lock = PTHREAD_MUTEX_INITIALIZER,
                              .changed = PTHREAD_COND_INITIALIZER};
    server->settings.max_clients = daemon_fit_clients(options->settings);
    guard_port(server);
    int status = server->stop_fd < 0 || server->loop_stop_fd < 0
                     ? FAULT_FAILED
                     : thread_start_masked(&server->thread, "tilecast-main", run, server, err);
    if (status < 0) {
        listener_close(&server->listener);
        release(server);
        return status;
    }
    *out = server;
    return 0;
}

int server_wait_until_ready(struct server *server, struct error *err)
{
    wait_for_state(server, SERVER_SERVING);
    if (server->start_status < 0)
        *err = server->error;
    return server->start_status;
}

const char *server_url(const struct server *server)
{
    return server->listener.url;
}

int server_use_loop(struct server *server, loop_user *use, void *context, struct error *err)
{
    pthread_mutex_lock(&server->loop_lock);
    int status = server->loop_has_ended ? error_set(err, FAULT_CANCELLED, "the server has stopped")
                                        : use(server->loop, context, err);
    pthread_mutex_unlock(&server->loop_lock);
    return status;
}

int server_start_recorder(struct server *server, struct recorder_options options, struct error *err)
{
    server->recorder_options = options;
    return server_use_loop(server, start_recorder, server, err);
}

void server_stop(struct server *server)
{
    int saved_errno = errno;
    eventfd_write(server->is_recording ? server->stop_fd : server->loop_stop_fd, 1);
    errno = saved_errno;
}

int server_join(struct server *server, struct error *err)
{
    wait_for_state(server, SERVER_BUSY);
    if (server->status == 0 || server->status == FAULT_CANCELLED)
        return 0;
    *err = server->error;
    return server->status;
}

bool server_is_busy(struct server *server)
{
    return wait_for_state(server, SERVER_BUSY) == SERVER_BUSY;
}

void server_free(struct server *server)
{
    if (!server)
        return;
    server_stop(server);
    pthread_join(server->thread, NULL);
    release(server);
}
