/* The keyboard's layout and state as the server has them now, and the way to each keysym. */
#pragma once

#include <xcb/xkb.h>

#include "input/x11/client.h"

#define KEYCODE_COUNT 256
#define MAX_STROKES 4096
#define ANY_GROUP (-1)

/* A key, and the state in which it gives a keysym. */
struct stroke {
    uint32_t keysym;
    xcb_keycode_t keycode;
    uint8_t modifiers;
    uint8_t relevant; /* the modifiers that choose among the key's keysyms */
    int group;        /* or ANY_GROUP */
    bool is_remapped;
};

/* A zeroed struct is an empty one. */
struct x11_keymap {
    xcb_xkb_get_map_reply_t *reply;
    const xcb_xkb_key_type_t *types[UINT8_MAX + 1];
    const xcb_xkb_key_sym_map_t *keys[KEYCODE_COUNT]; /* NULL outside the keyboard's range */
    uint8_t modifiers[KEYCODE_COUNT];                 /* those that each key sets */
    bool is_down[KEYCODE_COUNT];
    bool is_hidden[KEYCODE_COUNT];
    uint8_t locked_modifiers, latched_modifiers, locked_group;
    uint8_t held_modifiers, xtest_modifiers; /* on any keyboard, and on XTEST's */
    struct stroke strokes[MAX_STROKES];
    int stroke_count;
};

static inline int keymap_group_count(const xcb_xkb_key_sym_map_t *key)
{
    return min_int(key->groupInfo & 0x0f, COUNT_OF(key->kt_index));
}

/* It works while the server is stopping, too. */
int keymap_load(struct x11_keymap *keymap, struct x11_client *client, struct error *err);
void keymap_free(struct x11_keymap *keymap);

/* Puts a key's keysyms out of use, from that group on, until the next load. */
void keymap_hide(struct x11_keymap *keymap, xcb_keycode_t keycode, int first_group);

/* The plainest way to a canonical keysym, in the locked group if there is one there; or NULL. */
const struct stroke *keymap_find(const struct x11_keymap *keymap, uint32_t keysym);

/* A key whose modifier is Shift, or 0. */
xcb_keycode_t keymap_shift_key(const struct x11_keymap *keymap);
