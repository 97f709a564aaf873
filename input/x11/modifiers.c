#include "input/x11/modifiers.h"

#include "input/keysyms.h"

#define NUM_LOCK XCB_MOD_MASK_2

static void send_key(struct x11_client *client, int keycode, bool down)
{
    x11_client_fake_input(client, down ? XCB_KEY_PRESS : XCB_KEY_RELEASE, (uint8_t)keycode, 0, 0);
}

static void set_locks(struct lock_changes *locks, struct x11_client *client, uint8_t flipped,
                      bool has_group, int group)
{
    uint8_t affected = locks->flipped ^ flipped;
    bool sets_group = has_group != locks->has_group || (has_group && group != locks->group);
    if (client->conn.xcb && (affected || sets_group))
        xcb_xkb_latch_lock_state(client->conn.xcb, XCB_XKB_ID_USE_CORE_KBD, affected,
                                 (locks->found_locks ^ flipped) & affected, sets_group,
                                 has_group ? (uint8_t)group : locks->found_group, 0, false, 0);
    locks->flipped = flipped;
    locks->has_group = has_group;
    locks->group = (uint8_t)group;
}

/* Returns the modifiers of the held keys that stay down. */
static uint8_t lift_keys(struct modifiers *state, struct x11_client *client,
                         const uint8_t *modifiers, uint8_t lift)
{
    uint8_t in_force = 0;
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (!state->held[code])
            continue;
        bool lifted = modifiers[code] & lift;
        if (lifted != state->lifted[code])
            send_key(client, code, !lifted);
        state->lifted[code] = lifted;
        in_force |= lifted ? 0 : modifiers[code];
    }
    return in_force;
}

static void set_shift_key(struct modifiers *state, struct x11_client *client, xcb_keycode_t key)
{
    if (key == state->shift_key)
        return;
    if (state->shift_key)
        send_key(client, state->shift_key, false);
    if (key)
        send_key(client, key, true);
    state->shift_key = key;
}

void modifiers_set(struct modifiers *state, struct x11_client *client,
                   const struct x11_keymap *keymap, const struct stroke *stroke, uint8_t lift)
{
    /* Pressing a held Caps Lock again would flip it. */
    lift &= ~(stroke->modifiers | XCB_MOD_MASK_LOCK | NUM_LOCK);
    uint8_t lacking = stroke->modifiers & ~lift_keys(state, client, keymap->modifiers, lift);

    /* Shift is a real key, since programs watch it. A lock serves for the higher levels. */
    xcb_keycode_t shift_key = lacking & XCB_MOD_MASK_SHIFT ? keymap_shift_key(keymap) : 0;
    set_shift_key(state, client, shift_key);
    if (shift_key)
        lacking &= ~XCB_MOD_MASK_SHIFT;

    uint8_t unlocked = stroke->relevant | (keysym_is_character(stroke->keysym) ? ~NUM_LOCK : 0);
    uint8_t locks = (keymap->locked_modifiers & ~unlocked) | lacking;
    state->locks.found_locks = keymap->locked_modifiers;
    state->locks.found_group = keymap->locked_group;
    set_locks(&state->locks, client, locks ^ state->locks.found_locks,
              stroke->group != ANY_GROUP && stroke->group != state->locks.found_group,
              stroke->group);
}

void modifiers_restore(struct modifiers *state, struct x11_client *client)
{
    static const uint8_t no_modifiers[KEYCODE_COUNT];
    set_shift_key(state, client, 0);
    set_locks(&state->locks, client, 0, false, 0);
    lift_keys(state, client, no_modifiers, 0);
}

uint8_t modifiers_of_real_keys(const struct modifiers *state, const struct x11_keymap *keymap)
{
    uint8_t ours = 0;
    for (int code = 0; code < KEYCODE_COUNT; code++)
        ours |= state->held[code] ? keymap->modifiers[code] : 0;
    uint8_t liftable = keymap->xtest_modifiers & ~XCB_MOD_MASK_LOCK;
    return keymap->held_modifiers & ~(ours | liftable | NUM_LOCK);
}

void modifiers_lift_others(const struct modifiers *state, struct x11_client *client,
                           const struct x11_keymap *keymap, bool lifts)
{
    uint8_t liftable = keymap->xtest_modifiers & ~(XCB_MOD_MASK_LOCK | NUM_LOCK);
    for (int code = 0; code < KEYCODE_COUNT; code++) {
        if (!keymap->is_down[code] || state->held[code] || !(keymap->modifiers[code] & liftable))
            continue;
        send_key(client, code, !lifts);
        client->keys_down[code] = false; /* it is not ours to release */
    }
    /* Sticky keys leave a modifier latched for the next key. */
    if (lifts && keymap->latched_modifiers)
        xcb_xkb_latch_lock_state(client->conn.xcb, XCB_XKB_ID_USE_CORE_KBD, 0, 0, false, 0,
                                 keymap->latched_modifiers, false, 0);
}
