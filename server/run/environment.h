/* The variables that lead a command to the run's screen and server, and to no other. */
#pragma once

#include <limits.h>
#include <stdbool.h>

struct environment {
    char display[16];
    char authority[PATH_MAX];
    char framebuffer[PATH_MAX]; /* for the server alone */
    bool shares_bus;
    char bus_address[256]; /* of the run's own; empty if there is none */
    char url[96];          /* empty until the server listens */
    char token[1025];
};

/* Changes the variables of this process. */
void environment_apply(const struct environment *environment);
