/* The variables that lead a command to the run's screen and server, and to no other. */
#pragma once

#include <limits.h>

struct environment {
    char display[16];
    char authority[PATH_MAX];
    char framebuffer[PATH_MAX]; /* for the server alone */
    char url[96];
    char token[1025];
};

/* Changes the variables of this process. */
void environment_apply(const struct environment *environment);
