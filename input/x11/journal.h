/* A property of the root that lists what this server has left changed, so that the next one can
 * undo it after a crash. Each server has a property of its own, and owns the selection of the same
 * name. X ends that with the connection, which is how an orphan is known. */
#pragma once

#include "input/x11/modifiers.h"
#include "input/x11/remap.h"

/* The property's bytes, up to the last key that there is. */
struct journal_entry {
    uint8_t keys_down[KEYCODE_COUNT], buttons_down[UINT8_MAX + 1];
    struct lock_changes locks;
    struct remapped_key remapped[MAX_SPARE_KEYS + LETTER_COUNT];
};

struct journal {
    xcb_atom_t name; /* XCB_NONE if all are taken */
    struct journal_entry saved;
    size_t saved_size; /* 0 while there is no property */
};

/* For a new connection. It releases the keys and buttons of servers that have died, undoes their
 * locks, and adds the keys that they have remapped to `remap`. */
void journal_open(struct journal *journal, struct x11_client *client, struct remap *remap);

/* Hides the keys that other servers have remapped, since those restore them in their own time. */
void journal_hide_other_keys(const struct journal *journal, struct x11_client *client,
                             struct x11_keymap *keymap);

/* Call it before the requests that made a change are flushed, so that both arrive or neither. */
void journal_save(struct journal *journal, struct x11_client *client, struct lock_changes locks,
                  const struct remap *remap);
