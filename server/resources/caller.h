/* Whoever waits for the loop. It holds no thread meanwhile. */
#pragma once

#include <stdbool.h>

struct caller {
    /* Called on the caller's own thread, under a lock, so it comes before the matching wake. */
    void (*sleep)(void *context);
    /* Called once for each sleep, from another thread. The caller may be freed at once. */
    void (*wake)(void *context);
    /* Whether a sleeping caller has gone away. */
    bool (*has_left)(void *context);
    void *context;
    bool has_control; /* so it may use the higher limits */
    bool is_person;   /* at a viewer; any other caller is a program */
};
