#include "server/run/program.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/log.h"
#include "server/api/faults.h"
#include "server/run/children.h"

static _Noreturn void run_when_released(int gate_fd, char **arguments)
{
    children_reset_signals();
    struct environment environment;
    if (recv(gate_fd, &environment, sizeof environment, 0) != sizeof environment)
        _exit(EXIT_FAILURE);
    environment_apply(&environment);
    execvp(arguments[0], arguments);
    int failure = errno;
    log_line("cannot run %s: %s", arguments[0],
             failure == ENOENT ? "its interpreter is missing" : strerror(failure));
    _exit(failure == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

int program_hold(struct program *program, char **arguments, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_set(err, FAULT_FAILED, "cannot make a socket: %s", strerror(errno));
    pid_t pid = children_fork(SIGKILL, err);
    if (pid == 0)
        run_when_released(ends[1], arguments);
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return pid;
    }
    *program = (struct program){.pid = pid, .group = getpgrp(), .gate_fd = ends[0]};
    return 0;
}

void program_release(struct program *program, const struct environment *environment)
{
    send(program->gate_fd, environment, sizeof *environment, 0);
    close(program->gate_fd);
    program->released = true;
}

/* A signal to the group has missed one that did not exist yet, or that has left the group, as
 * timeout(1) does. */
void program_signal(const struct program *program, struct relayed_signal news)
{
    bool has_it =
        news.went_to_group && program->released && getpgid(program->pid) == program->group;
    if (program->pid && !has_it)
        kill(program->pid, news.number);
}
