#include "server/serve.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "server/api/faults.h"
#include "server/http/daemon.h"

/* SIGTERM and SIGINT are blocked unless this points to a running server. */
static struct server *server_to_stop;

static void stop_on_signal(int number)
{
    (void)number;
    server_stop(server_to_stop);
}

static void mask_stop_signals(int how)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(how, &signals, NULL);
}

static void raise_file_limit(rlim_t wanted)
{
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    if (files.rlim_cur < wanted) {
        files.rlim_cur = wanted < files.rlim_max ? wanted : files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

int serve_start(struct server **out, const struct server_options *options, struct error *err)
{
    *out = NULL;
    mallopt(M_ARENA_MAX, 1); /* malloc_trim leaves the end of any other as it is */
    mask_stop_signals(SIG_BLOCK);
    raise_file_limit((rlim_t)daemon_files_wanted(options->settings->max_clients));
    int status = server_start(out, options, err);
    if (status < 0)
        return status;
    server_to_stop = *out;
    const struct sigaction action = {.sa_handler = stop_on_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    mask_stop_signals(SIG_UNBLOCK);
    return server_wait_until_ready(*out, err);
}

void serve_close(struct server *server, int exit_status)
{
    mask_stop_signals(SIG_BLOCK);
    if (server && server_is_busy(server))
        _exit(exit_status);
    server_free(server);
}

int serve_run(const struct settings *settings)
{
    struct server *server;
    struct error err;
    int status = serve_start(&server, &(struct server_options){settings}, &err);
    if (status == 0) {
        log_line("serving %s", server_url(server));
        status = server_join(server, &err);
    }
    int exit_status = EXIT_SUCCESS;
    if (status < 0 && status != FAULT_CANCELLED) {
        log_line("%s", err.text);
        exit_status = fault_report(status, &err).exit_status;
    }
    serve_close(server, exit_status);
    return exit_status;
}
