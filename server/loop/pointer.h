/* X tells nobody when the pointer moves, so the loop asks, while any view in use shows it. */
#pragma once

#include "server/loop/state.h"

/* A zeroed struct is ready. */
struct pointer_watch {
    int64_t due_us, moved_us;
};

/* Updates state->cursor if that is due, or if it is wanted fresh. */
void pointer_follow(struct pointer_watch *watch, struct loop_state *state, bool fresh);
