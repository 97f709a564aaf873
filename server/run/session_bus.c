#include "server/run/session_bus.h"

#include <fcntl.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "server/run/children.h"

static _Noreturn void become_bus(const struct environment *environment, int address_fd)
{
    char print_address[32];
    snprintf(print_address, sizeof print_address, "--print-address=%d", dup(address_fd));
    children_reset_signals();
    children_redirect(open(_PATH_DEVNULL, O_WRONLY | O_CLOEXEC));
    environment_apply(environment);
    execlp("dbus-daemon", "dbus-daemon", "--session", "--nofork", "--nosyslog", print_address,
           NULL);
    _exit(EXIT_FAILURE);
}

int session_bus_start(struct session_bus *bus, const struct environment *environment,
                      struct error *err)
{
    *bus = (struct session_bus){.is_settled = children_find_program("dbus-daemon", err) < 0};
    if (bus->is_settled)
        return 0;
    pid_t pid = children_fork_with_pipe(0, &bus->address_fd, err);
    if (pid == 0)
        become_bus(environment, bus->address_fd);
    if (pid < 0)
        return pid;
    bus->pid = pid;
    return 0;
}

void session_bus_confirm(struct session_bus *bus, struct environment *environment)
{
    char line[sizeof environment->bus_address] = "";
    ssize_t size = read(bus->address_fd, line, sizeof line - 1);
    close(bus->address_fd);
    bus->is_settled = true;
    if (size > 0 && line[size - 1] == '\n')
        memcpy(environment->bus_address, line, (size_t)size - 1);
    else
        log_line("`dbus-daemon --session` did not start, so the command has no session bus");
}
