#include "server/loop/pointer.h"

#include "server/loop/targets.h"
#include "server/loop/views.h"

/* A pointer at rest is asked for less often: asking is most of what a still screen costs. */
#define RESTS_AFTER_US US_PER_S
#define RESTING_INTERVAL_US (50 * US_PER_MS)

static void ask(struct pointer_watch *watch, struct loop_state *state)
{
    struct cursor before = state->cursor;
    source_cursor(state->source, &state->cursor);
    if (state->cursor.shape != before.shape || !rect_equal(state->cursor.place, before.place))
        watch->moved_us = state->now_us;

    int64_t interval_us = interval_us_of(state->settings->view.fps);
    int64_t next_grab_us = state->root->grabbed_us + interval_us;
    if (state->now_us - watch->moved_us > RESTS_AFTER_US && interval_us < RESTING_INTERVAL_US)
        watch->due_us = state->now_us + RESTING_INTERVAL_US;
    else if (next_grab_us > state->now_us) /* so that screen and pointer change in one update */
        watch->due_us = next_grab_us;
    else
        watch->due_us = state->now_us + interval_us;
}

void pointer_follow(struct pointer_watch *watch, struct loop_state *state, bool fresh)
{
    if (!source_status(state->source)->online) {
        state->cursor = (struct cursor){0};
        return;
    }
    if (!fresh && !views_show_pointer(state))
        return;
    if (fresh || state->now_us >= watch->due_us)
        ask(watch, state);
    state_wake_at(state, watch->due_us);
}
