#include "server/run/signals.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/portable.h"
#include "server/run/children.h"

/* Not those of job control: they stop this process with its group, which tells the shell. */
static const int forwarded_signals[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                        SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

/* Linux signals a group's youngest member first, so the signal is here before the question. */
static _Noreturn void run_probe(int fd)
{
    prctl(PR_SET_NAME, "run-probe"); /* pkill tilecast is no signal to the group */
    for (int number; recv(fd, &number, sizeof number, 0) == sizeof number;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool came = sigtimedwait(&asked, NULL, &(struct timespec){0}) == number;
        send(fd, &came, sizeof came, 0);
    }
    _exit(0);
}

int forwarder_open(struct signal_forwarder *forwarder, struct error *err)
{
    *forwarder = (struct signal_forwarder){.probe_fd = -1};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(forwarded_signals); i++)
        sigaddset(&signals, forwarded_signals[i]);
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler == SIG_IGN) /* as under nohup */
        sigdelset(&signals, SIGHUP);
    sigaddset(&signals, SIGCHLD);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    forwarder->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
    if (forwarder->signal_fd < 0)
        return error_set(err, FAULT_FAILED, "cannot watch for signals: %s", strerror(errno));
    forwarder->probe = children_fork(SIGKILL, &forwarder->probe_fd, err);
    if (forwarder->probe == 0)
        run_probe(forwarder->probe_fd);
    return min_int(forwarder->probe, 0);
}

static bool went_to_group(const struct signal_forwarder *forwarder, int number)
{
    bool came = false;
    if (send(forwarder->probe_fd, &number, sizeof number, 0) > 0)
        recv(forwarder->probe_fd, &came, sizeof came, 0);
    return came;
}

int forwarder_run(struct signal_forwarder *forwarder, pid_t supervisor, int socket_fd)
{
    int wait_status = 0;
    while (waitpid(supervisor, &wait_status, WNOHANG) == 0) {
        struct signalfd_siginfo got;
        if (read(forwarder->signal_fd, &got, sizeof got) < 0 || got.ssi_signo == SIGCHLD)
            continue;
        struct forwarded_signal forwarded = {0};
        forwarded.number = (int)got.ssi_signo;
        forwarded.went_to_group = went_to_group(forwarder, forwarded.number);
        if (send(socket_fd, &forwarded, sizeof forwarded, MSG_DONTWAIT) < 0 && errno != EAGAIN)
            kill(-supervisor, forwarded.number);
    }
    return wait_status;
}

void forwarder_close(struct signal_forwarder *forwarder)
{
    if (forwarder->probe > 0) {
        kill(forwarder->probe, SIGKILL);
        waitpid(forwarder->probe, NULL, 0);
    }
    close(forwarder->probe_fd);
    close(forwarder->signal_fd);
}
