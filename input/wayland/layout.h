/* Finds a keysym in a keymap. */
#pragma once

#include <xkbcommon/xkbcommon.h>

#define EVDEV_OFFSET 8 /* from a code of Linux's to one of XKB's */

/* The real modifiers have these places in every keymap. */
#define MODIFIER_SHIFT 0x01U
#define MODIFIER_ALT_GR 0x80U

struct key_place {
    xkb_keycode_t keycode; /* 0 if there is none */
    xkb_level_index_t level;
    xkb_keysym_t keysym; /* as the keymap spells it */
    xkb_layout_index_t group;
};

/* The plainest key for a canonical keysym, among the first `levels`. */
struct key_place layout_find(struct xkb_keymap *keymap, xkb_layout_index_t group,
                             xkb_level_index_t levels, uint32_t keysym);
