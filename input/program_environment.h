/* The variables that lead a launched program to a display, and that tell it nothing of the server.
 */
#pragma once

#include <limits.h>

#include "base/bytes.h"
#include "capture/display_address.h"

/* How toolkits are told what to draw on, and their word for X. It ends with a zeroed one. */
extern const struct toolkit_backend {
    const char *variable, *x11;
} toolkit_backends[];

struct program_environment {
    struct bytes variables; /* of char *, as NAME=VALUE, up to a NULL */
    char temporary_folder[PATH_MAX - 32];
};

/* From those of this process. Start it zeroed, and free it after a failure too. */
int program_environment_make(struct program_environment *out, const struct display_address *display,
                             struct error *err);
void program_environment_free(struct program_environment *environment);
