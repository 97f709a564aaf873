/* Starts programs on a display, and keeps how they ended. Any thread may call it. It needs no
 * signal handler, and waits for no process but its own. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

#define PROGRAM_OUTPUT_BYTES 2000

/* Its texts are valid UTF-8, but come from outside. */
struct launched_program {
    pid_t pid;
    char name[128]; /* the first word of its command; the others may hold secrets */
    bool has_exited;
    int status;                            /* the exit status, or 128 plus the signal */
    char output[PROGRAM_OUTPUT_BYTES + 1]; /* the end of its standard output and error */
};
