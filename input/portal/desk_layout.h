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

/* How to give a keysym: by a key and these modifiers, or else by asking for the keysym itself. It
 * is zeroed if neither is sure to arrive. */
struct stroke {
    int code; /* Linux's */
    bool shift, alt_gr;
    uint32_t keysym; /* as the layout spells it */
};

/* Only the focused program is told which of several layouts is active, so each must have the
 * keysym. The key of a shortcut may go by its place instead, as Ctrl+C does under a Cyrillic
 * layout. */
struct stroke desk_layout_find(const struct desk_layout *layout, uint32_t keysym, bool is_shortcut);
