/* The user's own keyboard layout. A compositor drops, in silence, a keysym that this lacks. */
#pragma once

#include "capture/wayland/compositor.h"
#include "input/keysyms.h"

/* A zeroed struct is one that is not known. */
struct user_layout {
    struct wl_seat *seat;
    struct wl_keyboard *keyboard;
    struct xkb_keymap *keymap;
};

void user_layout_follow(struct user_layout *layout, struct compositor *compositor);
void user_layout_free(struct user_layout *layout);

/* How to give a keysym: by a key and these modifiers, or else by asking for the keysym itself. It
 * is zeroed if neither is sure to arrive. */
struct portal_stroke {
    int code; /* Linux's */
    bool shift, alt_gr;
    uint32_t keysym; /* as the layout spells it */
};

/* Only the focused program is told which of several layouts is active, so each must have the
 * keysym. The key of a shortcut may go by its place instead, as Ctrl+C does under a Cyrillic
 * layout. */
struct portal_stroke user_layout_find(const struct user_layout *layout, uint32_t keysym,
                                      bool is_shortcut);
