/* Keys by name and by character. A character has one keysym here, its Latin-1 or Unicode one,
 * though layouts may know it by an older one. */
#pragma once

#include "input/batch.h"
#include <xkbcommon/xkbcommon.h>

/* The keysym that this module uses for the same character. Any other stays as it is. */
uint32_t keysym_canonical(uint32_t keysym);

bool keysym_is_character(uint32_t keysym);
bool keysym_is_shift(uint32_t keysym);
/* Control, Alt, Meta, Super or Hyper. */
bool keysym_makes_shortcut(uint32_t keysym);
/* Whether pressing it can be a part of typing text: a character, a dead key or a keypad's key. */
bool keysym_can_spell(uint32_t keysym);

/* Reads names joined by "+", as in "ctrl+shift+t". `text` is valid UTF-8. */
int keysyms_of_chord(const char *text, struct chord *out, struct error *err);

/* The keys that type `size` bytes of UTF-8, for the caller to free, on failure too. */
int keysyms_of_text(const char *text, size_t size, uint32_t **out, size_t *count,
                    struct error *err);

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
struct key_place keysym_find_key(struct xkb_keymap *keymap, xkb_layout_index_t group,
                                 xkb_level_index_t levels, uint32_t keysym);
