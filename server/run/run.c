#include "server/run/run.h"

#include <errno.h>
#include <fcntl.h>
#include <paths.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/log.h"
#include "server/api/faults.h"
#include "server/run/children.h"
#include "server/run/keeper.h"
#include "server/run/program.h"
#include "server/run/xvfb.h"

/* Or one of our descriptors would pass for a standard stream that the caller has closed. The
 * command finds it closed all the same. */
static void fill_closed_streams(void)
{
    int fd = 0;
    while (fd >= 0 && fd <= STDERR_FILENO)
        fd = open(_PATH_DEVNULL, O_RDWR | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
}

static int prepare(struct charge *charge, struct error *err)
{
    const struct settings *settings = &charge->call->settings;
    if (settings->listen.socket.any.sa_family == AF_UNIX)
        return error_set(err, FAULT_INVALID,
                         "--listen cannot be a Unix socket for run: give a port");
    int status = xvfb_find(err);
    if (status == 0)
        status = folder_choose(&charge->folder, err);
    return status < 0 ? status : takings_open(&charge->takings, settings->output, err);
}

/* Returns the exit status, or an error. */
static int follow_keeper(struct charge *charge, struct relay *relay, struct error *err)
{
    int link[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, link) < 0)
        return error_set(err, FAULT_FAILED, "cannot make a socket: %s", strerror(errno));
    pid_t keeper = children_fork(0, err);
    if (keeper == 0) {
        close(link[0]);
        charge->link_fd = link[1];
        charge->signal_fd = relay->signal_fd;
        exit(keeper_run(charge));
    }
    close(link[1]);
    int wait_status = keeper < 0 ? 0 : relay_until_end(relay, keeper, link[0]);
    close(link[0]);
    if (WIFSIGNALED(wait_status)) { /* its children have gone with it */
        log_line("the run's keeper %s", children_describe_end(wait_status).text);
        folder_remove(&charge->folder);
    }
    return keeper < 0 ? keeper : children_exit_status(wait_status);
}

static int supervise(struct charge *charge, struct error *err)
{
    struct relay relay;
    int status = relay_open(&relay, err);
    if (status == 0)
        status = follow_keeper(charge, &relay, err);
    relay_close(&relay);
    if (status < 0)
        takings_discard(&charge->takings);
    return status;
}

int run_supervise(const struct invocation *call)
{
    fill_closed_streams();
    struct charge charge = {.call = call};
    struct error err;
    int status = children_find_program(call->program[0], &err);
    if (status == 0)
        status = prepare(&charge, &err);
    if (status == 0)
        status = supervise(&charge, &err);
    if (status >= 0)
        return status;
    log_line("%s", err.text);
    return fault_report(status, &err).exit_status;
}
