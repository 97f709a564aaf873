#include "server/run/keeper.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "server/api/faults.h"
#include "server/run/children.h"
#include "server/run/program.h"
#include "server/run/recorder.h"
#include "server/run/session_bus.h"
#include "server/run/xvfb.h"

#define START_PATIENCE_S 60
#define MOST_DISPLAYS_TRIED 20

struct keeper {
    const struct settings *settings;
    struct charge *charge;
    bool abandoned; /* the caller's process is gone */

    struct program program;
    struct xvfb xvfb;
    struct session_bus bus;
    struct own_server server;
    struct recorder recorder;
    struct environment environment;
    struct error loss; /* how Xvfb or the server ended, if one did */
};

static void note_end(struct keeper *keeper, pid_t pid, int wait_status)
{
    if (pid == keeper->program.pid) {
        keeper->program.pid = 0;
        keeper->program.exit_status = children_exit_status(wait_status);
        return;
    }
    if (pid == keeper->xvfb.pid)
        error_describe(&keeper->loss, "Xvfb %s", xvfb_bury(&keeper->xvfb, wait_status).text);
    else if (pid == keeper->server.pid)
        error_describe(&keeper->loss, "the server %s",
                       own_server_bury(&keeper->server, wait_status).text);
    else
        return;
    if (keeper->program.released)
        log_line("%s", keeper->loss.text);
}

static void take_own_signal(struct keeper *keeper)
{
    struct signalfd_siginfo got;
    if (read(keeper->charge->signal_fd, &got, sizeof got) > 0 && got.ssi_signo != SIGCHLD)
        program_signal(&keeper->program, (struct relayed_signal){(int)got.ssi_signo, false});
    int wait_status;
    for (pid_t pid; (pid = waitpid(-1, &wait_status, WNOHANG)) > 0;)
        note_end(keeper, pid, wait_status);
}

static void take_relayed_signal(struct keeper *keeper)
{
    struct relayed_signal news;
    if (recv(keeper->charge->link_fd, &news, sizeof news, 0) > 0)
        program_signal(&keeper->program, news);
    else
        keeper->abandoned = true;
}

static bool is_over(const struct keeper *keeper)
{
    return keeper->abandoned || !keeper->program.pid;
}

/* Waits for anything to happen, and deals with it. FAULT_CANCELLED once the run is over. */
static int attend(struct keeper *keeper, int timeout_ms, struct error *err)
{
    struct xvfb *xvfb = &keeper->xvfb;
    struct session_bus *bus = &keeper->bus;
    struct pollfd fds[] = {
        {.fd = xvfb->pid && !xvfb->is_ready ? xvfb->ready_fd : -1, .events = POLLIN},
        {.fd = keeper->server.pid ? keeper->server.log_fd : -1, .events = POLLIN},
        {.fd = keeper->charge->link_fd, .events = POLLIN},
        {.fd = keeper->charge->signal_fd, .events = POLLIN},
        {.fd = bus->pid && !bus->is_settled ? bus->address_fd : -1, .events = POLLIN},
    };
    if (poll(fds, COUNT_OF(fds), timeout_ms) == 0)
        return error_set(err, FAULT_FAILED, "%s did not start in %d s",
                         !xvfb->is_ready            ? "Xvfb"
                         : !keeper->server.is_ready ? "the server"
                                                    : "dbus-daemon",
                         START_PATIENCE_S);
    if (fds[0].revents)
        return xvfb_confirm(xvfb, err);
    if (fds[1].revents)
        own_server_read_log(&keeper->server);
    if (fds[2].revents)
        take_relayed_signal(keeper);
    if (fds[3].revents)
        take_own_signal(keeper);
    if (fds[4].revents)
        session_bus_confirm(bus, &keeper->environment);
    return is_over(keeper) ? FAULT_CANCELLED : 0;
}

static int await_start(struct keeper *keeper, const bool *is_ready, struct error *err)
{
    int status = 0;
    while (status == 0 && !*is_ready) {
        status = attend(keeper, 1000 * START_PATIENCE_S, err);
        if (status == 0 && keeper->loss.text[0])
            status = error_set(err, FAULT_FAILED, "%s", keeper->loss.text);
    }
    return status;
}

static int start_display(struct keeper *keeper, struct error *err)
{
    int status = FAULT_RETRY;
    for (int tries = 0; status == FAULT_RETRY && tries < MOST_DISPLAYS_TRIED; tries++) {
        status = xvfb_start(&keeper->xvfb, &keeper->charge->folder, keeper->settings->size, err);
        if (status == 0)
            status = await_start(keeper, &keeper->xvfb.is_ready, err);
    }
    struct environment *environment = &keeper->environment;
    snprintf(environment->display, sizeof environment->display, ":%d", keeper->xvfb.display);
    snprintf(environment->authority, sizeof environment->authority, "%s",
             keeper->charge->folder.authority);
    snprintf(environment->framebuffer, sizeof environment->framebuffer, "%s",
             keeper->charge->folder.framebuffer);
    return status;
}

static int start(struct keeper *keeper, struct error *err)
{
    struct takings *takings = &keeper->charge->takings;
    int status = folder_make(&keeper->charge->folder, err);
    if (status == 0)
        status = start_display(keeper, err);
    bool shares_bus = keeper->environment.shares_bus = keeper->settings->session_bus == BUS_SHARED;
    if (status == 0 && !shares_bus)
        status = session_bus_start(&keeper->bus, &keeper->environment, err);
    if (status == 0)
        status = own_server_start(&keeper->server, keeper->settings, &keeper->environment, err);
    if (status == 0)
        status = await_start(keeper, &keeper->server.is_ready, err);
    if (status == 0 && takings->stream.is_open)
        status = recorder_start(&keeper->recorder, &keeper->server, takings,
                                keeper->settings->bitrate_kbps, err);
    if (status == 0 && !shares_bus)
        status = await_start(keeper, &keeper->bus.is_settled, err);
    if (status < 0)
        return status;
    own_server_describe(&keeper->server, &keeper->environment);
    program_release(&keeper->program, &keeper->environment);
    return 0;
}

/* The recording ends first, while the command's leftovers still show. The display goes last, so
 * that they end without a complaint about it. */
static void clear_up(struct keeper *keeper, bool keeps_recording)
{
    if (keeper->server.pid) {
        if (keeps_recording && !keeper->loss.text[0])
            recorder_catch_up(&keeper->recorder, &keeper->server);
        /* Its farewell matters only to a recording, or to whoever watches a port that was chosen.
         */
        kill(keeper->server.pid,
             keeper->recorder.is_running || keeper->settings->listen.port ? SIGTERM : SIGKILL);
    }
    recorder_stop(&keeper->recorder);
    children_end(keeper->xvfb.pid);
    xvfb_stop(&keeper->xvfb);
    children_end(0);
    folder_remove(&keeper->charge->folder);
}

int keeper_run(struct charge *charge)
{
    const struct invocation *call = charge->call;
    struct keeper keeper = {.settings = &call->settings, .charge = charge};
    struct error err;
    signal(SIGTSTP, SIG_IGN); /* once it has left the group, nothing would continue it */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    setenv("TILECAST_RUN_FLAGS", call->settings.run_flags, true);
    int status = program_hold(&keeper.program, call->program, &err);
    setsid();
    prctl(PR_SET_NAME, TIDY_PREFIX "keeper");
    if (status == 0)
        status = start(&keeper, &err);
    while (status == 0)
        status = attend(&keeper, -1, &err);

    int exit_status = keeper.abandoned ? 128 + SIGKILL : keeper.program.exit_status;
    if (status != FAULT_CANCELLED) {
        log_line("%s", err.text);
        exit_status = fault_report(status, &err).exit_status;
    }
    bool keeps_recording = keeper.program.released &&
                           (call->settings.keep == KEEP_ALWAYS || exit_status != EXIT_SUCCESS);
    clear_up(&keeper, keeps_recording);
    close(charge->link_fd); /* from here on, a signal is for ffmpeg */
    if (keeps_recording && keeper.recorder.written_bytes > 0)
        takings_keep(&charge->takings, !keeper.recorder.failed && !keeper.loss.text[0]);
    else
        takings_discard(&charge->takings);
    return exit_status;
}
