/* The keys that are held, and the changes to modifiers, locks and group that a stroke needs for
 * the moment. */
#pragma once

#include "input/x11/keymap.h"

/* A zeroed struct holds and changes nothing. */
struct posture {
    uint32_t held[KEYCODE_COUNT]; /* the keysym that each key is held for, or 0 */
    bool lifted[KEYCODE_COUNT];   /* held, but up for the moment */
    xcb_keycode_t shift_key;      /* down for the moment, or 0 */
    uint8_t flipped_locks;        /* the modifiers whose lock is not as it was found */
    uint8_t found_locks, found_group;
    int group; /* while `has_group` */
    bool has_group;
};

/* Sets the keyboard up for a stroke. `lift` is the modifiers whose held keys would spoil it. The
 * keymap was loaded while the posture was relaxed. */
void posture_take(struct posture *posture, struct session *session, const struct keymap *keymap,
                  const struct stroke *stroke, uint8_t lift);

/* Undoes that. The held keys stay down. */
void posture_relax(struct posture *posture, struct session *session);
