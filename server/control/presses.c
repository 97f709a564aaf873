/* The buttons and modifiers that a person holds down. */
#include <stdlib.h>

#include "input/keysyms.h"
#include "server/control/playout.h"

#define ENDLESS_LEASE_MS INT_MAX
#define BUTTON_BITS ((1u << BUTTON_COUNT) - 1)

bool playout_is_dragging(const struct playout *playout)
{
    return (playout->held | playout->lifted) & BUTTON_BITS;
}

/* The bits of what a `down` or an `up` names, or 0 if that has a key that could repeat. */
static uint32_t bits_of(const struct action *action)
{
    uint32_t bits = action->button ? 1u << action->button : action->keys.count ? 0 : ~0u;
    for (int i = 0; i < action->keys.count; i++) {
        uint32_t keysym = action->keys.keysyms[i];
        if (!keysym_is_shift(keysym) && !keysym_makes_shortcut(keysym))
            return 0;
        bits |= 1u << (BUTTON_COUNT + keysym - XKB_KEY_Shift_L);
    }
    return bits;
}

int playout_follow_presses(struct playout *playout, const struct batch *batch)
{
    if (!batch->count)
        return KEY_LEASE_MS;
    const struct action *action = batch->actions;
    if (action->kind != ACTION_DOWN && action->kind != ACTION_UP)
        return 0;
    uint32_t bits = bits_of(action);
    playout->held = action->kind == ACTION_DOWN ? playout->held | bits : playout->held & ~bits;
    return bits ? ENDLESS_LEASE_MS : KEY_LEASE_MS;
}

void playout_release_all(struct playout *playout)
{
    struct action *up = calloc(1, sizeof *up);
    if (!up)
        return;
    up->kind = ACTION_UP;
    struct playout_entry entry = {.batch = {up, 1}, .timing.client_us = playout->pacing.client_us};
    playout_add(playout, entry, &(struct error){0});
}

void playout_lift(struct playout *playout)
{
    playout->lifted |= playout->held;
    playout_release_all(playout);
}

static int press_before(struct playout *playout, const struct playout_entry *event, uint32_t keysym,
                        struct error *err)
{
    struct action *down = malloc(sizeof *down);
    if (!down)
        return error_no_memory(err);
    *down = (struct action){ACTION_DOWN, .keys = {{keysym}, 1}};
    struct playout_entry entry = {.bytes = event->bytes,
                                  .batch = {down, 1},
                                  .view = event->view,
                                  .timing.client_us = event->timing.client_us};
    return playout_add(playout, entry, err);
}

int playout_resume(struct playout *playout, const struct playout_entry *event, struct error *err)
{
    if (batch_only_releases(&event->batch)) {
        playout->lifted &= ~bits_of(event->batch.actions);
        return 0;
    }
    if (playout->lifted & BUTTON_BITS)
        return error_set(err, FAULT_TIMEOUT,
                         "the connection was silent, so the button that you held was released");
    /* Alt that went down and up with nothing between would open a menu. */
    if (!event->batch.count)
        return 0;
    int status = 0;
    for (; playout->lifted && status == 0; playout->lifted &= playout->lifted - 1) {
        uint32_t bit = (uint32_t)__builtin_ctz(playout->lifted);
        status = press_before(playout, event, XKB_KEY_Shift_L + bit - BUTTON_COUNT, err);
    }
    return status;
}
