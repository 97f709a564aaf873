/* Brings each signal for `tilecast run` to its command, once.
 *
 * The two share a process group, so Ctrl-C and `kill -- -PGID` reach the command by themselves. A
 * signal does not say whether it was sent to the group, so a probe process in the group is asked
 * whether it got that signal too. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/error.h"

/* What the supervisor is sent. */
struct forwarded_signal {
    int number;
    bool went_to_group;
};

struct signal_forwarder {
    int signal_fd;
    pid_t probe;
    int probe_fd;
};

/* Blocks SIGCHLD and the signals to forward. Each process reads its own from `signal_fd`. */
int forwarder_open(struct signal_forwarder *forwarder, struct error *err);

/* Sends signals through the socket, or to the supervisor's group once it has closed that. Returns
 * the supervisor's wait status. */
int forwarder_run(struct signal_forwarder *forwarder, pid_t supervisor, int socket_fd);

void forwarder_close(struct signal_forwarder *forwarder);
