#include "server/commands/interruption.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

/* After this long, SIGALRM ends a command that is stuck writing to a stalled reader. */
#define GRACE_S 10

static int event_fd;
static atomic_bool came;

static void note_signal(int number)
{
    (void)number;
    if (atomic_exchange(&came, true))
        return;
    alarm(GRACE_S);
    eventfd_write(event_fd, 1);
}

int interruption_catch(struct error *err)
{
    event_fd = eventfd(0, EFD_CLOEXEC);
    if (event_fd < 0)
        return error_set(err, FAULT_FAILED, "cannot watch for signals: %s", strerror(errno));
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (signal(SIGHUP, SIG_IGN) != SIG_IGN) /* under nohup it stays ignored */
        sigaction(SIGHUP, &action, NULL);
    return event_fd;
}

bool interruption_came(void)
{
    return atomic_load(&came);
}

void interruption_forget(void)
{
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    alarm(0);
}
