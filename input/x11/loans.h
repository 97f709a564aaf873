/* Keysyms that the layout lacks, lent for a while to keys that it does not use. */
#pragma once

#include "input/x11/keymap.h"

#define LOAN_MAX_KEYS 20
#define LOAN_PLACES 8 /* of a key: two levels in each of four groups */
#define KEY_MAX_KEYSYMS 32

/* One key's part of a keymap, as the server takes it. */
struct key_symbols {
    xcb_xkb_key_sym_map_t head;
    xcb_keysym_t keysyms[KEY_MAX_KEYSYMS];
};

struct borrowed_key {
    xcb_keycode_t keycode;
    struct key_symbols found, written;
};

/* A zeroed struct has none. Loan number N is on key N % key_count, so that a short text needs
 * neither Shift nor a group. */
struct loans {
    struct borrowed_key keys[LOAN_MAX_KEYS];
    int key_count;
    uint32_t keysyms[LOAN_MAX_KEYS * LOAN_PLACES];
    int count;
};

/* Whether the keymap still is as loans_write left it, and not one that somebody has set since. */
bool loans_stand(const struct loans *loans, const struct keymap *keymap);

bool loans_find(const struct loans *loans, uint32_t keysym, struct stroke *out);

/* False if there is no room. It counts from the next loans_write. */
bool loans_add(struct loans *loans, const struct keymap *keymap, uint32_t keysym);

/* Brings the server's keymap, which `keymap` has just been loaded from, in line with the loans.
 * With a `count` of 0, that gives the keys back. */
int loans_write(struct loans *loans, struct keymap *keymap, struct session *session,
                struct error *err);
