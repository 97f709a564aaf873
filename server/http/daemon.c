#include "server/http/daemon.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"
#include "server/control/control_thread.h"
#include "server/http/dispatch.h"
#include "server/http/origins.h"
#include "server/http/request.h"
#include "server/http/timeouts.h"

/* At its connection limit the library lets new clients hang, so that lies well above the limit on
 * streams, past which we can still answer. */
#define SPARE_CONNECTIONS 2048
#define OTHER_DESCRIPTORS 128
#define NO_DESCRIPTORS_PAUSE_US (20 * US_PER_MS)

/* It is long enough for the HTTP thread to get a turn on a starved machine. */
#define DRAIN_US US_PER_S

struct daemon {
    struct http_context http;
    int connection_limit;
    struct timeouts *timeouts;
    struct MHD_Daemon *library;
    int ipv6_fd; /* borrowed, while its thread runs; else below 0 */
    pthread_t ipv6_thread;
};

int daemon_files_wanted(int max_clients)
{
    return max_clients + SPARE_CONNECTIONS + OTHER_DESCRIPTORS;
}

static int connection_limit(int max_clients)
{
    int wanted = daemon_files_wanted(max_clients);
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    int usable = files.rlim_cur < (rlim_t)wanted ? (int)files.rlim_cur : wanted;
    return max_int(usable - OTHER_DESCRIPTORS, usable / 2);
}

int daemon_fit_clients(const struct settings *settings)
{
    int connections = connection_limit(settings->max_clients);
    int room = connections - min_int(SPARE_CONNECTIONS, connections / 8);
    if (room < settings->max_clients)
        log_to(settings->log,
               "the limit on open files (ulimit -n) leaves room for %d clients, fewer than "
               "--max-clients",
               room);
    return min_int(room, settings->max_clients);
}

/* A NUL would end the text early, and so hide whatever is wrong with the rest. */
static size_t unescape(void *context, struct MHD_Connection *connection, char *text)
{
    (void)context;
    (void)connection;
    size_t length = MHD_http_unescape(text);
    for (size_t i = 0; i < length; i++) {
        if (!text[i])
            text[i] = '?';
    }
    return length;
}

/* It polls: with epoll the library stalls when exactly 128 sockets turn ready at once. Its own log
 * stays off, since that quotes requests, and a request may hold the token. */
static struct MHD_Daemon *start_library(struct daemon *daemon, int socket)
{
    struct http_context *http = &daemon->http;
    const struct settings *settings = http->settings;
    bool secure = settings->tls_cert_pem;
    struct MHD_OptionItem tls[] = {
        {secure ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, settings->tls_cert_pem},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, settings->tls_key_pem},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_LISTEN_SOCKET, socket, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, daemon->connection_limit, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_MEMORY_BYTES, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, REQUEST_TIMEOUT_S, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    unsigned flags =
        MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | (secure ? MHD_USE_TLS : 0);
    return MHD_start_daemon(flags, 0, NULL, NULL, dispatch_request, http, MHD_OPTION_ARRAY, options,
                            MHD_OPTION_ARRAY, tls, MHD_OPTION_NOTIFY_COMPLETED, dispatch_completed,
                            http, MHD_OPTION_NOTIFY_CONNECTION, timeouts_follow, daemon->timeouts,
                            MHD_OPTION_UNESCAPE_CALLBACK, unescape, NULL, MHD_OPTION_END);
}

/* The library listens on one socket alone, so this thread accepts for the second. */
static void *accept_ipv6(void *context)
{
    struct daemon *daemon = context;
    for (struct pollfd waiting = {.fd = daemon->ipv6_fd, .events = POLLIN};;) {
        poll(&waiting, 1, -1);
        if (waiting.revents & POLLHUP)
            return NULL;
        struct sockaddr_storage peer;
        socklen_t size = sizeof peer;
        int fd = accept4(waiting.fd, (struct sockaddr *)&peer, &size, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (fd >= 0)
            MHD_add_connection(daemon->library, fd, (struct sockaddr *)&peer, size);
        else if (errno != EAGAIN)
            usleep(NO_DESCRIPTORS_PAUSE_US);
    }
}

__attribute__((weak)) int tls_library_load(struct error *err)
{
    (void)err;
    return 0;
}

static int explain_failure(const struct settings *settings, struct error *err)
{
    if (!settings->tls_cert_pem)
        return error_set(err, FAULT_FAILED,
                         "libmicrohttpd did not start: out of memory or descriptors");
    if (MHD_is_feature_supported(MHD_FEATURE_TLS) != MHD_YES)
        return error_set(err, FAULT_FAILED,
                         "--tls-cert needs a libmicrohttpd that was built with TLS");
    return error_set(err, FAULT_FAILED,
                     "cannot use --tls-cert %s with --tls-key %s: expected a PEM certificate and "
                     "its own key, with no passphrase",
                     settings->tls_cert, settings->tls_key);
}

int daemon_start(struct daemon **out, const struct settings *settings, struct loop *loop,
                 struct listener *listener, struct error *err)
{
    struct daemon *daemon = malloc(sizeof *daemon);
    if (!daemon)
        return error_no_memory(err);
    char *policy = origins_content_policy(settings);
    *daemon = (struct daemon){.http = {settings, loop, NULL, listener->peer_user_fd, policy},
                              .ipv6_fd = -1,
                              .connection_limit = connection_limit(settings->max_clients)};
    int status = policy ? timeouts_start(&daemon->timeouts, daemon->connection_limit, err)
                        : error_no_memory(err);
    if (status >= 0 && settings->control_token)
        status = control_thread_start(&daemon->http.control_thread, settings, loop, err);
    if (status >= 0 && settings->tls_cert_pem)
        status = tls_library_load(err);
    if (status >= 0) {
        daemon->library = start_library(daemon, listener->fd);
        listener->fd = -1;
        status = daemon->library ? 0 : explain_failure(settings, err);
    }
    if (status < 0) {
        daemon_stop(daemon);
        return status;
    }
    daemon->ipv6_fd = listener->ipv6_fd;
    if (daemon->ipv6_fd >= 0 &&
        thread_start(&daemon->ipv6_thread, "tilecast-accept", accept_ipv6, daemon, err) < 0) {
        daemon->ipv6_fd = -1;
        log_to(settings->log, "IPv6 is not served: %s", err->text);
    }
    *out = daemon;
    return 0;
}

void daemon_drain(struct daemon *daemon)
{
    if (!daemon)
        return;
    control_thread_stop(daemon->http.control_thread);
    int64_t until_us = clock_now_us() + DRAIN_US;
    while (daemon->http.request_count > 0 && clock_now_us() < until_us)
        usleep(US_PER_MS);
}

void daemon_stop(struct daemon *daemon)
{
    if (!daemon)
        return;
    if (daemon->ipv6_fd >= 0) {
        shutdown(daemon->ipv6_fd, SHUT_RDWR);
        pthread_join(daemon->ipv6_thread, NULL);
    }
    control_thread_stop(daemon->http.control_thread);
    if (daemon->library) {
        int listening_fd = MHD_quiesce_daemon(daemon->library);
        MHD_stop_daemon(daemon->library);
        shutdown(listening_fd, SHUT_RDWR); /* a forked child of the holder would keep the port */
        close(listening_fd);
    }
    timeouts_stop(daemon->timeouts);
    control_thread_free(daemon->http.control_thread);
    mcp_forget_outlines(&daemon->http.mcp_memories[true]);
    free(daemon->http.content_policy);
    free(daemon);
}
