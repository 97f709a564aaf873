/* Puts keysyms that the layout lacks on keys.
 *
 * A program looks a key up in the keymap as it is when it gets round to it, not as it was when the
 * key was pressed. So each place remembers the programs that may still have to look it up, and
 * keeps its keysym until there are none. */
#pragma once

#include "input/x11/keymap.h"

#define MAX_SPARE_KEYS 20
#define LETTER_COUNT 26
#define KEY_PLACES 8 /* two levels in each of four groups */
#define KEY_MAX_KEYSYMS 32

/* One key's part of a keymap, as the server takes it. */
struct key_symbols {
    xcb_xkb_key_sym_map_t head;
    xcb_keysym_t keysyms[KEY_MAX_KEYSYMS];
};

/* A spare key, or a letter's key that has gained a group. */
struct remapped_key {
    xcb_keycode_t keycode;
    uint8_t first_group; /* those before it are the layout's; 0 on a spare key */
    struct key_symbols found;
    uint32_t keysyms[KEY_PLACES]; /* filled from the first on */
};

/* A zeroed struct has changed nothing. */
struct remap {
    struct remapped_key keys[MAX_SPARE_KEYS + LETTER_COUNT];
    int key_count;
    uint32_t readers[KEYCODE_COUNT][KEY_PLACES]; /* sets of programs */
};

/* The way to a keysym, by a remapped key or else by the layout. */
bool remap_find(const struct remap *remap, const struct x11_keymap *keymap, uint32_t keysym,
                struct stroke *out);

/* Finds it a place, which counts from the next remap_send. False if every place has readers or is
 * on a key that is down. */
bool remap_add(struct remap *remap, const struct x11_keymap *keymap, uint32_t keysym);

/* Notes that these programs have to look the keysym up. */
void remap_add_readers(struct remap *remap, uint32_t keysym, uint32_t programs);
/* Likewise for every keysym. */
void remap_set_all_readers(struct remap *remap, uint32_t programs);
/* Forgets all readers but these, and returns those that are left. */
uint32_t remap_keep_readers(struct remap *remap, uint32_t programs);

/* Empties all places, so that remap_send gives the keys back. */
void remap_clear(struct remap *remap);

/* Brings a device's keymap in line. `keymap` has just been loaded. */
int remap_send(const struct remap *remap, const struct x11_keymap *keymap,
               struct x11_connection *conn, xcb_xkb_device_spec_t device, struct error *err);
bool remap_is_in_force(const struct remap *remap, const struct x11_keymap *keymap);

/* Forgets the keys that have been given back, or that somebody else has set since. */
void remap_prune(struct remap *remap, const struct x11_keymap *keymap);

/* Takes over a key that another server has remapped, if it is sound and there is room. */
void remap_adopt(struct remap *remap, const struct remapped_key *key);
