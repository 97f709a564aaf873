/* A virtual keyboard. It has a layout of its own, so the user's does not matter: a US one, whose
 * third and fourth levels are lent to whatever else is to be typed. */
#pragma once

#include "input/wayland/layout.h"
#include "input/wayland/line.h"

#define LENDING_KEYS 47
#define LOANS_MAX (2 * LENDING_KEYS)
#define KEYS_DOWN_MAX 64

/* A zeroed struct is one that is not connected. */
struct virtual_keyboard {
    struct line *line;
    struct zwp_virtual_keyboard_v1 *device;
    struct xkb_context *context;
    struct xkb_keymap *plain; /* with no loans */
    struct xkb_state *state;  /* of that */
    uint32_t loans[LOANS_MAX];
    int loan_count;
    struct {
        uint32_t keysym;
        xkb_keycode_t keycode;
    } down[KEYS_DOWN_MAX];
    int down_count;
    uint32_t told[2]; /* the modifiers: held, and locked */
};

/* It takes the device, after a failure too. */
int virtual_keyboard_open(struct virtual_keyboard *keyboard, struct line *line,
                          struct zwp_virtual_keyboard_v1 *device, struct error *err);
void virtual_keyboard_close(struct virtual_keyboard *keyboard);

/* Like a seat's calls of these names. */
int virtual_keyboard_press(struct virtual_keyboard *keyboard, uint32_t keysym,
                           enum key_meaning meaning, struct error *err);
void virtual_keyboard_release(struct virtual_keyboard *keyboard, uint32_t keysym);
int virtual_keyboard_type(struct virtual_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                          struct error *err);
