/* Types through the portal, with the user's own layout. */
#pragma once

#include "input/portal/layout.h"
#include "input/portal/session.h"

#define PORTAL_KEYS_DOWN_MAX 64

/* Start it zeroed, but for its session. */
struct portal_keyboard {
    struct remote_session *session;
    struct user_layout layout;
    struct held_key {
        uint32_t keysym;
        struct portal_stroke stroke;
        bool is_lifted; /* a modifier that is up for the sake of another key */
    } down[PORTAL_KEYS_DOWN_MAX];
    int down_count;
    bool adds_shift, adds_alt_gr;    /* down for the sake of another key */
    enum caps_lock caps_lock_before; /* the press of that key */
    int64_t pressed_us;              /* of the last press, or 0 once that is committed */
};

/* Like a seat's calls of these names. */
int portal_keyboard_press(struct portal_keyboard *keyboard, uint32_t keysym, enum key_mode mode,
                          struct error *err);
int portal_keyboard_release(struct portal_keyboard *keyboard, uint32_t keysym, struct error *err);
int portal_keyboard_type(struct portal_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                         size_t *typed, struct error *err);
