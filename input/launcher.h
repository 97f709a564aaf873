/* Starts programs on a display, and keeps how they ended. Any thread may call it. It needs no
 * signal handler, and waits for no process but its own. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/bytes.h"
#include "capture/display_address.h"

#define PROGRAM_OUTPUT_BYTES 2000
#define PROGRAMS_MAX 100 /* that run at once; as many that have ended are remembered */

/* Its texts are valid UTF-8, but come from outside. */
struct launched_program {
    pid_t pid;      /* it leads a process group */
    char name[128]; /* the first word of its command; the others may hold secrets */
    bool has_exited;
    int status;          /* the exit status, or 128 plus the signal */
    int signal;          /* that killed it, or 0 */
    bool is_running;     /* it does, or something that it has started in its group */
    bool was_terminated; /* by launcher_signal, before it had exited */
    char output[PROGRAM_OUTPUT_BYTES + 1]; /* the end of its standard output and error */
};

struct launcher;

/* Programs will get the present environment, less the server's own settings and secrets. */
int launcher_new(struct launcher **out, const struct display_address *display, struct error *err);
/* The programs go on, since they may hold unsaved work. NULL is fine. */
void launcher_free(struct launcher *launcher);

/* No shell reads `command`. FAULT_INVALID if there is no such program. */
int launcher_start(struct launcher *launcher, char *const *command, pid_t *out, struct error *err);

/* Sends a signal to a program's group, or with 0 none, and the program's exit is then not reported.
 * Returns whether it still runs. FAULT_INVALID unless this launcher has started it. */
int launcher_signal(struct launcher *launcher, pid_t pid, int number, struct error *err);

/* Reaps the programs that have exited. Returns true, with one of them, until each has been given
 * once. While launcher_is_busy, call it every so often. */
bool launcher_next_exit(struct launcher *launcher, struct launched_program *out);
bool launcher_is_busy(struct launcher *launcher);

/* Appends each struct launched_program, the oldest first. */
int launcher_list(struct launcher *launcher, struct bytes *programs, struct error *err);
