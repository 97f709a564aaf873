/* A virtual keyboard. It has a keymap of its own, so the user's does not matter. */
#pragma once

#include "input/wayland/client.h"
#include "input/wayland/keymap.h"

#define KEYS_DOWN_MAX 64

/* A zeroed struct is one that is not connected. */
struct virtual_keyboard {
    struct wayland_client *client;
    struct zwp_virtual_keyboard_v1 *device;
    struct virtual_keymap keymap;
    struct xkb_state *state; /* of the plain keymap */
    struct {
        uint32_t keysym;
        xkb_keycode_t keycode;
    } down[KEYS_DOWN_MAX];
    int down_count;
    struct modifier_masks {
        uint32_t held, locked, group;
    } sent;
};

/* It takes the device, after a failure too. */
int virtual_keyboard_open(struct virtual_keyboard *keyboard, struct wayland_client *client,
                          struct zwp_virtual_keyboard_v1 *device, struct error *err);
void virtual_keyboard_close(struct virtual_keyboard *keyboard);

/* Like a seat's calls of these names. */
int virtual_keyboard_press(struct virtual_keyboard *keyboard, uint32_t keysym, enum key_mode mode,
                           struct error *err);
void virtual_keyboard_release(struct virtual_keyboard *keyboard, uint32_t keysym);
int virtual_keyboard_type(struct virtual_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                          struct error *err);

bool virtual_keyboard_holds_shift(const struct virtual_keyboard *keyboard);
