#include "server/run/run.h"

#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "server/run/children.h"
#include "server/run/signals.h"
#include "server/run/supervisor.h"

/* Or one of our descriptors would pass for a standard stream that the caller has closed. The
 * command finds it closed all the same. */
static void fill_closed_streams(void)
{
    int fd = 0;
    while (fd >= 0 && fd <= STDERR_FILENO)
        fd = open(_PATH_DEVNULL, O_RDWR | O_CLOEXEC);
    close(fd);
}

static int prepare(struct run_setup *setup, struct error *err)
{
    const struct settings *settings = &setup->call->settings;
    if (settings->listen.socket.any.sa_family == AF_UNIX)
        return error_set(err, FAULT_INVALID,
                         "--listen cannot be a Unix socket for run: give a port");
    if (settings->output && strcmp(settings->output, "-") == 0)
        return error_set(err, FAULT_INVALID, "standard output is the command's: give -o a file");
    int status = xvfb_find(err);
    if (status == 0)
        status = session_find(&setup->session, settings, err);
    if (status == 0)
        status = xvfb_files_choose(&setup->files, settings, err);
    if (status == 0 && settings->output)
        status = live_recording_open(&setup->recording, settings->output, err);
    return status;
}

/* Returns the exit status, or an error. */
static int run_supervisor(struct run_setup *setup, struct signal_forwarder *forwarder,
                          struct error *err)
{
    int fd;
    pid_t supervisor = children_fork(0, &fd, err);
    if (supervisor < 0)
        return supervisor;
    if (supervisor == 0) {
        setup->parent_fd = fd;
        setup->signal_fd = forwarder->signal_fd;
        exit(supervisor_run(setup));
    }
    int wait_status = forwarder_run(forwarder, supervisor, fd);
    close(fd);
    if (WIFSIGNALED(wait_status)) { /* its children have gone with it */
        children_describe_end("the run's keeper", wait_status, err);
        log_line("%s", err->text);
        xvfb_files_remove(&setup->files);
    }
    return children_exit_status(wait_status);
}

int run_command(const struct invocation *call, struct error *err)
{
    fill_closed_streams();
    struct run_setup setup = {.call = call};
    int status = children_find_program(call->program[0], err);
    if (status < 0 || (status = prepare(&setup, err)) < 0)
        return status;
    struct signal_forwarder forwarder;
    status = forwarder_open(&forwarder, err);
    if (status == 0)
        status = run_supervisor(&setup, &forwarder, err);
    forwarder_close(&forwarder);
    if (status < 0)
        live_recording_discard(&setup.recording);
    recording_release(&setup.recording.writer);
    return status;
}
