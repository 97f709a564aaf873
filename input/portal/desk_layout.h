/* The user's own keyboard layout. A compositor drops, in silence, a keysym that this lacks. */
#pragma once

#include "capture/wayland/compositor.h"
#include "input/wayland/layout.h"

/* A zeroed struct is one that is not known. */
struct desk_layout {
    struct wl_seat *seat;
    struct wl_keyboard *keyboard;
    struct xkb_keymap *keymap;
};

void desk_layout_follow(struct desk_layout *layout, struct compositor *compositor);
void desk_layout_free(struct desk_layout *layout);

/* A keysym as the layout spells it, or 0 unless it is sure to arrive. Only the focused program is
 * told which of several layouts is active, so each must have it. */
uint32_t desk_layout_spell(const struct desk_layout *layout, uint32_t keysym);

/* The code of a key that gives it with no modifier in any of the layouts, or 0. */
int desk_layout_key(const struct desk_layout *layout, uint32_t keysym);
