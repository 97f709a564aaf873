/* Starts the processes of a run, and makes sure that none outlives it. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/* A process whose name starts with this is part of a run, and gets longer to clean up. */
#define HELPER_PREFIX "tilecast-"

/* FAULT_NO_PROGRAM if execvp would not find the program, and FAULT_NOT_EXECUTABLE if it could not
 * run it. */
int children_find_program(const char *name, struct error *err);

/* As fork. Each process gets its end of a packet socket in *fd, and the child gets `death_signal`
 * if its parent dies. */
pid_t children_fork(int death_signal, int *fd, struct error *err);

/* For a child: no signal is blocked or ignored any more. */
void children_reset_signals(void);

/* For a child: it reads nothing, and writes all to `log_fd`. */
void children_redirect(int log_fd);

/* Ends and reaps every descendant but the spared: with SIGTERM, and after a second with SIGKILL.
 * The caller is a subreaper, and has SIGCHLD blocked. */
void children_end(const pid_t *spared, size_t spared_count);

/* The exit status, or 128 plus the signal. */
int children_exit_status(int wait_status);

/* Such as "SUBJECT exited with status 1". */
void children_describe_end(const char *subject, int wait_status, struct error *end);
