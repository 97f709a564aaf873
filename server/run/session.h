/* What a run starts on its display before the command: a D-Bus session and, for --desktop, a
 * window manager and the accessibility bus. They are left for children_end to stop. */
#pragma once

#include "server/run/command.h"
#include "server/settings/settings.h"

struct session {
    const struct window_manager *manager; /* NULL without --desktop */
    const char *accessibility_program;
    pid_t bus_pid, manager_pid, accessibility_pid;
    int bus_address_fd; /* while the session bus is starting; else -1 */

    /* A process that talks to the display, so that a frozen one cannot hold up the supervisor. */
    int setup_fd; /* readable once it is done; -1 if there is none */
    const char *awaited;
};

/* Finds the programs that the settings need. An error names the package. */
int session_find(struct session *session, const struct settings *settings, struct error *err);

/* It need not wait for the display, and replaces a bus that was started for another. */
int session_start_bus(struct session *session, const struct environment *environment,
                      struct error *err);
/* It does not wait. */
void session_stop_bus(const struct session *session);
/* For when bus_address_fd is readable. */
void session_read_bus_address(struct session *session, struct environment *environment);

/* These two start a setup process. `folder` is the run's own. */
int session_start_resize(struct session *session, const struct environment *environment,
                         struct screen_size size, struct error *err);
int session_start_desktop(struct session *session, const struct environment *environment,
                          const char *folder, struct error *err);
/* For when setup_fd is readable. */
int session_read_setup(struct session *session, struct error *err);

/* For whoever has reaped a process. If that was part of the desktop, it says in `end` how it ended
 * and returns true. */
bool session_ended(struct session *session, pid_t pid, int wait_status, struct error *end);
