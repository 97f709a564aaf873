/* Presses keysyms, whether or not the layout has them. */
#pragma once

#include "input/x11/journal.h"
#include "input/x11/programs.h"

#define RUN_MAX_KEYS 32

/* Keys that go out in one write. Enter and Tab end a run, since they often move the focus. */
struct key_run {
    struct stroke strokes[RUN_MAX_KEYS];
    size_t count;
};

/* A zeroed struct, given its first two, is ready for keyboard_connect. */
struct x11_keyboard {
    struct x11_client *client;
    struct x11_programs *programs;
    xcb_window_t target; /* the window that must have the focus, or XCB_NONE */
    struct x11_keymap keymap;
    struct modifiers modifiers;
    struct remap remap;
    struct journal journal;
    xcb_keycode_t last_key;
    int64_t last_key_us, last_remapped_key_us;
    int64_t
        keys_taken_us; /* by when X had all presses and releases; INT64_MAX until that is known */
};

/* For each new connection. It mends what a server that died has left. */
void keyboard_connect(struct x11_keyboard *keyboard);

int keyboard_press(struct x11_keyboard *keyboard, uint32_t keysym, enum key_mode mode,
                   struct error *err);
void keyboard_release(struct x11_keyboard *keyboard, uint32_t keysym);
/* Adds to `typed` as it goes. */
int keyboard_type(struct x11_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                  size_t *typed, struct error *err);

/* Brings the journal up to date, with the client's buttons too. */
void keyboard_save(struct x11_keyboard *keyboard);

/* Restores the keymap once remapped keys have been unused for a while, and all have been looked up.
 * Returns when to call it again, or INT64_MAX. */
int64_t keyboard_restore_when_unused(struct x11_keyboard *keyboard);

/* Restores the keymap, unless a program still needs it as it is. */
void keyboard_close(struct x11_keyboard *keyboard);

/* The rest is what keyboard.c needs of keyboard_keymap.c. */

/* Restores the modifiers, and loads the keymap. */
int keyboard_refresh(struct x11_keyboard *keyboard, struct error *err);

/* Puts the first keysym on a key, and as many after it as there is room for. */
int keyboard_extend_keymap(struct x11_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                           struct error *err);

/* Notes that the program which gets keys now has to look these up. */
void keyboard_note_readers(struct x11_keyboard *keyboard, const struct key_run *run);
