/* The user's command. Its process is made first and held back, so that it keeps the caller's
 * process group and terminal when the keeper leaves them. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"
#include "server/run/environment.h"
#include "server/run/relay.h"

/* A shell's statuses. */

struct program {
    pid_t pid;   /* 0 once it is reaped */
    pid_t group; /* the caller's */
    int gate_fd;
    bool released;
    int exit_status;
};

int program_hold(struct program *program, char **arguments, struct error *err);
void program_release(struct program *program, const struct environment *environment);

/* Sends the signal, unless the program has had it. */
void program_signal(const struct program *program, struct relayed_signal news);
