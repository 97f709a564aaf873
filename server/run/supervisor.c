#include "server/run/supervisor.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "server/api/faults.h"
#include "server/run/children.h"
#include "server/run/server_process.h"

#define START_TIMEOUT_S 60
#define RECORDING_END_TIMEOUT_S 10
#define MOST_DISPLAYS_TRIED 20

struct supervisor {
    const struct settings *settings;
    struct run_setup *setup;
    bool parent_is_gone;

    struct command_process command;
    struct xvfb xvfb;
    struct server_process server;
    struct session *session;
    struct environment environment;
    struct error early_end; /* how Xvfb or the server ended, if one did */
};

/* Returns as server_process_read does. */
static bool read_server_report(struct supervisor *run)
{
    const char *failure = run->server.recording_error.text;
    bool is_explained = failure[0] || run->early_end.text[0];
    bool is_open = server_process_read(&run->server);
    if (failure[0] && !is_explained)
        log_line("%s%s", failure,
                 run->command.pid ? "; the recording ends here, and the command goes on" : "");
    return is_open;
}

static void note_end(struct supervisor *run, pid_t pid, int wait_status)
{
    if (pid == run->command.pid) {
        run->command.pid = 0;
        run->command.exit_status = children_exit_status(wait_status);
        return;
    }
    if (pid == run->xvfb.pid) {
        xvfb_ended(&run->xvfb, wait_status, "Xvfb", &run->early_end);
    } else if (pid == run->server.pid) {
        while (read_server_report(run))
            continue;
        server_process_ended(&run->server, wait_status, &run->early_end);
    } else {
        struct error end;
        if (!session_ended(run->session, pid, wait_status, &end))
            return;
        if (run->command.is_released)
            log_line("%s", end.text);
        else
            run->early_end = end;
        return;
    }
    if (run->command.is_released)
        log_line("%s", run->early_end.text);
}

static void read_own_signal(struct supervisor *run)
{
    struct signalfd_siginfo got;
    if (read(run->setup->signal_fd, &got, sizeof got) > 0 && got.ssi_signo != SIGCHLD)
        command_signal(&run->command, (struct forwarded_signal){(int)got.ssi_signo, false});
    int wait_status;
    for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;)
        note_end(run, pid, wait_status);
}

static void read_forwarded_signal(struct supervisor *run)
{
    struct forwarded_signal forwarded;
    if (recv(run->setup->parent_fd, &forwarded, sizeof forwarded, 0) > 0)
        command_signal(&run->command, forwarded);
    else
        run->parent_is_gone = true;
}

/* The first program that is not ready yet, or NULL. */
static const char *still_starting(const struct supervisor *run)
{
    return !run->xvfb.is_ready                        ? "Xvfb"
           : run->server.pid && !run->server.is_ready ? "the server"
           : run->session->bus_address_fd >= 0        ? "dbus-daemon"
           : run->session->setup_fd >= 0              ? run->session->awaited
                                                      : NULL;
}

/* Waits for anything to happen, and deals with it. FAULT_CANCELLED once the run is over. */
static int handle_events(struct supervisor *run, int timeout_ms, struct error *err)
{
    struct xvfb *xvfb = &run->xvfb;
    struct pollfd fds[] = {
        {.fd = xvfb->pid && !xvfb->is_ready ? xvfb->ready_fd : -1, .events = POLLIN},
        {.fd = run->server.pid ? run->server.report_fd : -1, .events = POLLIN},
        {.fd = run->setup->parent_fd, .events = POLLIN},
        {.fd = run->setup->signal_fd, .events = POLLIN},
        {.fd = run->session->bus_address_fd, .events = POLLIN},
        {.fd = run->session->setup_fd, .events = POLLIN},
    };
    if (poll(fds, COUNT_OF(fds), timeout_ms) == 0)
        return error_set(err, FAULT_FAILED, "%s did not start in %d s", still_starting(run),
                         START_TIMEOUT_S);
    if (fds[0].revents)
        return xvfb_read_ready(xvfb, err);
    int wait_status;
    if (fds[1].revents && !read_server_report(run) && waitpid(run->server.pid, &wait_status, 0) > 0)
        note_end(run, run->server.pid, wait_status);
    if (fds[2].revents)
        read_forwarded_signal(run);
    if (fds[3].revents)
        read_own_signal(run);
    if (fds[4].revents)
        session_read_bus_address(run->session, &run->environment);
    if (fds[5].revents && session_read_setup(run->session, err) < 0)
        return FAULT_FAILED;
    return run->parent_is_gone || !run->command.pid ? FAULT_CANCELLED : 0;
}

static int wait_until_ready(struct supervisor *run, struct error *err)
{
    int status = 0;
    while (status == 0 && still_starting(run)) {
        status = handle_events(run, 1000 * START_TIMEOUT_S, err);
        if (status == 0 && run->early_end.text[0])
            status = error_set(err, FAULT_FAILED, "%s", run->early_end.text);
    }
    return status;
}

/* The session bus starts beside Xvfb, so that the server can be told of it with no delay. */
static int start_display(struct supervisor *run, struct error *err)
{
    const struct xvfb_files *files = &run->setup->files;
    struct environment *environment = &run->environment;
    int status = xvfb_files_make_folder(files, err), display = -1;
    if (status < 0)
        return status;
    snprintf(environment->authority, sizeof environment->authority, "%s", files->shared_authority);
    status = FAULT_RETRY;
    for (int tries = 0; status == FAULT_RETRY && tries < MOST_DISPLAYS_TRIED; tries++) {
        status = xvfb_start(&run->xvfb, files, run->settings, display, err);
        display = run->xvfb.display;
        snprintf(environment->display, sizeof environment->display, ":%d", display);
        if (status == 0)
            status = session_start_bus(run->session, environment, err);
        if (status == 0)
            status = wait_until_ready(run, err);
    }
    return status < 0 ? status : xvfb_share_cookie(&run->xvfb, err);
}

static int start(struct supervisor *run, struct error *err)
{
    struct run_setup *setup = run->setup;
    const struct settings *settings = run->settings;
    int status = start_display(run, err);
    if (status == 0 && memcmp(&settings->size, &settings->max_size, sizeof settings->size) != 0) {
        status = session_start_resize(run->session, &run->environment, settings->size, err);
        if (status == 0)
            status = wait_until_ready(run, err);
    }
    if (status == 0 && settings->desktop)
        status = session_start_desktop(run->session, &run->environment, setup->files.folder, err);
    if (status == 0)
        status = server_process_start(&run->server, settings, setup->files.framebuffer,
                                      settings->output ? &setup->recording.writer : NULL,
                                      &run->environment, err);
    if (status == 0)
        status = wait_until_ready(run, err);
    if (status == 0 && settings->prints_url)
        log_line("viewer: %s", run->server.viewer_url);
    if (status == 0)
        command_release(&run->command, &run->environment);
    return status;
}

/* Stops the server, which writes the last picture. Returns whether the recording is whole. */
static bool finish_recording(struct supervisor *run)
{
    struct server_process *server = &run->server;
    if (!server->pid)
        return false;
    kill(server->pid, SIGTERM);
    struct pollfd reports = {.fd = server->report_fd, .events = POLLIN};
    while (!server->has_stopped && poll(&reports, 1, 1000 * RECORDING_END_TIMEOUT_S) > 0 &&
           read_server_report(run))
        continue;
    if (!server->has_stopped) {
        log_line("the end of the recording is missing: %s",
                 reports.revents ? "the server died" : "the server or the disk is stuck");
        kill(server->pid, SIGKILL);
    }
    return server->has_stopped && !server->recording_error.text[0] && !run->early_end.text[0];
}

/* The display and the bus go last, so that the command's leftovers end without a complaint. */
static void end_processes(struct supervisor *run)
{
    /* A clean stop matters only to whoever watches a port that was chosen. */
    if (run->server.pid && !run->server.has_stopped)
        kill(run->server.pid, run->settings->listen.port ? SIGTERM : SIGKILL);
    /* A server that was killed can die beside Xvfb, unless it may leave programs behind. */
    bool awaits_server =
        run->server.has_stopped || run->settings->listen.port || run->settings->allow_launch;
    pid_t last[] = {run->xvfb.pid, run->session->bus_pid, awaits_server ? 0 : run->server.pid};
    children_end(last, COUNT_OF(last));
    session_stop_bus(run->session);
    xvfb_stop(&run->xvfb);
    children_end(NULL, 0);
    xvfb_files_remove(&run->setup->files);
}

int supervisor_run(struct run_setup *setup)
{
    const struct settings *settings = &setup->call->settings;
    struct supervisor run = {.settings = settings,
                             .setup = setup,
                             .session = &setup->session,
                             .environment.has_accessibility = settings->desktop,
                             .environment.shares_bus = settings->session_bus == BUS_SHARED};
    struct error err;
    signal(SIGTSTP, SIG_IGN); /* once it has left the group, nothing would continue it */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    setenv("TILECAST_RUN_FLAGS", settings->run_flags, true);
    int status = command_fork(&run.command, setup->call->program, &err);
    setsid();
    prctl(PR_SET_NAME, HELPER_PREFIX "keeper");
    if (status == 0)
        status = start(&run, &err);
    while (status == 0)
        status = handle_events(&run, -1, &err);

    int exit_status = run.parent_is_gone ? 128 + SIGKILL : run.command.exit_status;
    if (status != FAULT_CANCELLED) {
        log_line("%s", err.text);
        exit_status = fault_report(status, &err).exit_status;
    }
    bool keeps_recording = settings->output && run.command.is_released &&
                           (settings->keep == KEEP_ALWAYS || exit_status != EXIT_SUCCESS);
    /* The recording ends first, while the command's leftovers still show. */
    bool is_whole = keeps_recording && finish_recording(&run);
    end_processes(&run);
    close(setup->parent_fd); /* from here on, a signal is for ffmpeg */
    if (keeps_recording)
        live_recording_keep(&setup->recording, is_whole, settings->log);
    else
        live_recording_discard(&setup->recording);
    return exit_status;
}
