#include "server/run/relay.h"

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
static const int relayed[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                              SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH};

/* Linux signals a group's youngest member first, so the signal is here before the question. */
static _Noreturn void bear_witness(int fd)
{
    prctl(PR_SET_NAME, "run-witness"); /* pkill tilecast is no signal to the group */
    for (int number; recv(fd, &number, sizeof number, 0) == sizeof number;) {
        sigset_t asked;
        sigemptyset(&asked);
        sigaddset(&asked, number);
        bool came = sigtimedwait(&asked, NULL, &(struct timespec){0}) == number;
        send(fd, &came, sizeof came, 0);
    }
    _exit(0);
}

static int start_witness(struct relay *relay, struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
        return error_set(err, FAULT_FAILED, "cannot make a socket: %s", strerror(errno));
    relay->witness = children_fork(SIGKILL, err);
    if (relay->witness == 0)
        bear_witness(ends[1]);
    close(ends[1]);
    relay->witness_fd = ends[0];
    return relay->witness < 0 ? relay->witness : 0;
}

int relay_open(struct relay *relay, struct error *err)
{
    *relay = (struct relay){.witness_fd = -1};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(relayed); i++)
        sigaddset(&signals, relayed[i]);
    struct sigaction hangup;
    sigaction(SIGHUP, NULL, &hangup);
    if (hangup.sa_handler == SIG_IGN) /* nohup has its way */
        sigdelset(&signals, SIGHUP);
    sigaddset(&signals, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, children leave no status */
    sigprocmask(SIG_BLOCK, &signals, NULL);
    relay->signal_fd = signalfd(-1, &signals, SFD_CLOEXEC);
    if (relay->signal_fd < 0)
        return error_set(err, FAULT_FAILED, "cannot watch for signals: %s", strerror(errno));
    return start_witness(relay, err);
}

static bool went_to_group(const struct relay *relay, int number)
{
    bool came = false;
    if (send(relay->witness_fd, &number, sizeof number, 0) > 0)
        recv(relay->witness_fd, &came, sizeof came, 0);
    return came;
}

int relay_until_end(struct relay *relay, pid_t keeper, int link_fd)
{
    int wait_status = 0;
    while (waitpid(keeper, &wait_status, WNOHANG) == 0) {
        struct signalfd_siginfo got;
        if (read(relay->signal_fd, &got, sizeof got) < 0 || got.ssi_signo == SIGCHLD)
            continue;
        struct relayed_signal news = {0};
        news.number = (int)got.ssi_signo;
        news.went_to_group = went_to_group(relay, news.number);
        if (send(link_fd, &news, sizeof news, MSG_DONTWAIT) < 0 && errno != EAGAIN)
            kill(-keeper, news.number);
    }
    return wait_status;
}

void relay_close(struct relay *relay)
{
    if (relay->witness > 0) {
        kill(relay->witness, SIGKILL);
        waitpid(relay->witness, NULL, 0);
    }
    if (relay->witness_fd >= 0)
        close(relay->witness_fd);
    if (relay->signal_fd >= 0)
        close(relay->signal_fd);
}
