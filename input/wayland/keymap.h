/* The virtual keyboard's keymap: a US one, with spare slots for whatever else is to be typed.
 *
 * An X program reads a key by the keymap that Xwayland has at that time, which may be a later one.
 * So a keysym keeps its slot until that is needed, and has not been used for a while. */
#pragma once

#include "base/error.h"
#include "input/keysyms.h"

/* Each key that prints has one slot behind AltGr, and four in each of three more groups. */
#define SLOT_KEYS 47
#define SLOTS_MAX (13 * SLOT_KEYS)
#define SLOT_KEPT_US (5 * US_PER_S)

/* Half of the slots need Shift, which a shortcut must neither gain nor lose. */
enum shift {
    SHIFT_EITHER,
    SHIFT_UP,
    SHIFT_DOWN,
};

struct virtual_keymap {
    struct xkb_context *context;
    struct xkb_keymap *plain; /* with no slot in use */
    struct slot {
        uint32_t keysym; /* 0 for a free one */
        int64_t used_us;
    } slots[SLOTS_MAX];
};

/* Start it zeroed, and free it after a failure too. */
int virtual_keymap_init(struct virtual_keymap *keymap, struct error *err);
void virtual_keymap_free(struct virtual_keymap *keymap);

/* As a compositor takes it, for the caller to free. NULL if it cannot be made. */
char *virtual_keymap_text(const struct virtual_keymap *keymap);

/* Finds a keysym in the plain keymap or in a slot, and counts that as a use. */
struct key_place virtual_keymap_use(struct virtual_keymap *keymap, uint32_t keysym,
                                    enum shift shift);

/* Gives slots to as many of the keysyms as there is room for, in order. */
void virtual_keymap_add(struct virtual_keymap *keymap, const uint32_t *keysyms, size_t count,
                        enum shift shift);

/* When there is room for one more. */
int64_t virtual_keymap_room_us(const struct virtual_keymap *keymap, enum shift shift);
