/* Keeps the surfaces of the screen and of the followed windows up to date. */
#pragma once

#include "lib/surface.h"
#include "server/loop/state.h"

struct target {
    struct target *next;
    uint32_t window; /* or SOURCE_ROOT */
    struct surface surface;
    struct rect place; /* in the root */
    int64_t changed_us;

    /* Below 0 while the surface is not to be shown: -ENOENT for a closed window. */
    int status;
    struct error error;

    int holders;       /* jobs and views */
    int watchers;      /* those that wait for changes */
    bool fresh_wanted; /* set it for a grab in this turn, whatever the cap */
    int64_t grabbed_us, free_grab_us;
};

/* NULL if memory runs out. */
struct target *targets_hold(struct loop_state *state, uint32_t window);
void targets_let_go(struct loop_state *state, struct target *target);

/* Grabs what is wanted or due. */
void targets_capture(struct loop_state *state);

/* Asks for a turn when the next grab is due. Call it after the turn's last use of the source. */
void targets_schedule(struct loop_state *state);

void targets_drop_engine(struct loop_state *state);

/* Returns -ENOTCONN, with the source's own words. */
int targets_offline(const struct loop_state *state, struct error *err);
