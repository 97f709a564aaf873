/* The keys that we hold, and the changes to modifiers, locks and group that a stroke needs for the
 * moment. */
#pragma once

#include "input/x11/keymap.h"

struct lock_changes {
    uint8_t flipped; /* the modifiers whose lock is not as it was found */
    uint8_t found_locks, found_group;
    uint8_t has_group, group;
};

/* A zeroed struct holds and changes nothing. */
struct modifiers {
    uint32_t held[KEYCODE_COUNT]; /* the keysym that each key is held for, or 0 */
    bool lifted[KEYCODE_COUNT];   /* held, but up for the moment */
    xcb_keycode_t shift_key;      /* down for the moment, or 0 */
    struct lock_changes locks;
};

/* Sets the keyboard up for a stroke. `lift` is the modifiers whose held keys would spoil it. The
 * keymap was loaded while the modifiers were as they had been found. */
void modifiers_set(struct modifiers *state, struct x11_client *client,
                   const struct x11_keymap *keymap, const struct stroke *stroke, uint8_t lift);

/* Undoes that. The held keys stay down. */
void modifiers_restore(struct modifiers *state, struct x11_client *client);

/* The modifiers that somebody else holds, and that would stay down for good if we pressed them
 * again: those of a real keyboard, and Caps Lock. */
uint8_t modifiers_of_real_keys(const struct modifiers *state, const struct x11_keymap *keymap);

/* Releases the modifier keys that other programs hold through XTEST, or presses them again. Do both
 * with no round trip between: a key that its holder released meanwhile would stay down. */
void modifiers_lift_others(const struct modifiers *state, struct x11_client *client,
                           const struct x11_keymap *keymap, bool lifts);
