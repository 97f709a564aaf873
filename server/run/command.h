/* The user's command, and the variables that lead it to the run's screen and server. Its process is
 * made first and held back, so that it keeps the caller's process group and terminal when the
 * supervisor leaves them. */
#pragma once

#include <limits.h>
#include <sys/types.h>

#include "server/run/signals.h"

struct environment {
    char display[16];
    char authority[PATH_MAX];
    bool has_accessibility;
    bool shares_bus;
    char bus_address[256]; /* of the run's own; empty if there is none */
    char url[96];          /* empty until the server listens */
    char token[1025];
};

/* Changes the variables of this process. */
void environment_apply(const struct environment *environment);

struct command_process {
    pid_t pid;   /* 0 once it is reaped */
    pid_t group; /* the caller's */
    int release_fd;
    bool is_released;
    int exit_status;
};

int command_fork(struct command_process *command, char **arguments, struct error *err);
void command_release(struct command_process *command, const struct environment *environment);

/* Sends the signal, unless the command has had it. */
void command_signal(const struct command_process *command, struct forwarded_signal forwarded);
