/* Finds the accessibility bus of a display, and opens connections. */
#pragma once

#include "capture/dbus.h"
#include "capture/display_address.h"

#define ATSPI "org.a11y.atspi."
#define ATSPI_ROOT_PATH "/org/a11y/atspi/accessible/root"

/* It blocks for a few seconds at most, or until `cancel_fd` is readable. FAULT_UNSUPPORTED if there
 * is no such bus. */
int bus_open_for_display(sd_bus **out, const struct display_address *display, int cancel_fd,
                         struct error *err);

/* A connection to the socket of a program, past the bus. NULL unless that process is at its other
 * end. */
sd_bus *bus_open_direct(const char *address, pid_t pid);

/* The process at the other end, or 0. */
pid_t bus_peer(sd_bus *bus);

/* Runs the callbacks of all that has come. Returns false if the connection is lost. */
bool bus_dispatch(sd_bus *bus);
