/* The run's own D-Bus session. On the caller's, a program such as an editor would hand its window
 * to the instance that runs on the caller's desktop. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "server/run/environment.h"

/* A zeroed struct is one that is not running. */
struct session_bus {
    pid_t pid;
    int address_fd;  /* readable once it is ready, or has failed */
    bool is_settled; /* it is ready, or there will be none */
};

/* The services that it starts get the display of `environment`. With no dbus-daemon, it is settled
 * at once. */
int session_bus_start(struct session_bus *bus, const struct environment *environment,
                      struct error *err);

/* For when address_fd is readable. It fills in the address, if there is one. */
void session_bus_confirm(struct session_bus *bus, struct environment *environment);
