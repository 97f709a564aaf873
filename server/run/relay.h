/* Brings each signal for `tilecast run` to its command, once.
 *
 * The two share a process group, so Ctrl-C and `kill -- -PGID` reach the command by themselves. A
 * signal does not say whether it was sent to the group, so a witness in the group is asked whether
 * it got that signal too. */
#pragma once

#include <signal.h>
#include <stdbool.h>

#include "base/error.h"

/* What the keeper reads from its link. */
struct relayed_signal {
    int number;
    bool went_to_group;
};

struct relay {
    int signal_fd;
    pid_t witness;
    int witness_fd;
};

/* Blocks SIGCHLD and the signals to relay. `signal_fd` gives them, in a forked process its own. */
int relay_open(struct relay *relay, struct error *err);

/* Sends signals down the link, or to the keeper's group once it has closed that. Gives the keeper's
 * wait status. */
int relay_until_end(struct relay *relay, pid_t keeper, int link_fd);

void relay_close(struct relay *relay);
