/* What the parts of the seat for sway and its kin share. */
#pragma once

#include "input/wayland/client.h"
#include "input/wayland/keymap.h"

#define KEYS_DOWN_MAX 64

/* A zeroed struct is one that is not connected. */
struct virtual_keyboard {
    struct wayland_client *client;
    struct zwp_virtual_keyboard_v1 *device;
    struct virtual_keymap keymap;
    struct xkb_state *state; /* of the plain keymap */
    struct {
        uint32_t keysym;
        xkb_keycode_t keycode;
    } down[KEYS_DOWN_MAX];
    int down_count;
    struct modifier_masks {
        uint32_t held, locked, group;
    } sent;
};

/* An offer's best type for each format, which is empty if it has none. */
struct offer_types {
    char of[CLIPBOARD_FORMAT_COUNT][128];
};

/* A zeroed struct is one that is not connected. */
struct data_control {
    struct wayland_client *client;
    struct zwlr_data_control_manager_v1 *manager;
    struct zwlr_data_control_device_v1 *device; /* NULL if the compositor lacks the protocol */
    struct selection_state {
        struct zwlr_data_control_offer_v1 *offer; /* what is there now, whoever owns it */
        struct offer_types types;
        struct zwlr_data_control_source_v1 *source; /* ours */
        struct clipboard_content content;
    } selections[SELECTION_COUNT];
    struct clipboard_content next_primary; /* see data_control_offer_primary */
    bool has_next_primary;
    struct offer_types newest_types; /* of the offer that is being announced */
    bool knows_clipboard;            /* the first event tells what was there already */
};

struct wayland_seat {
    struct wayland_client client;
    int64_t attempted_us;
    bool is_attached;
    struct virtual_keyboard keyboard;
    struct zwlr_virtual_pointer_v1 *pointer;
    int held_buttons_fd;
    struct data_control data_control;
};

/* It takes the device, after a failure too. */
int virtual_keyboard_open(struct virtual_keyboard *keyboard, struct wayland_client *client,
                          struct zwp_virtual_keyboard_v1 *device, struct error *err);
void virtual_keyboard_close(struct virtual_keyboard *keyboard);

/* Like a seat's calls of these names. */
int virtual_keyboard_press(struct virtual_keyboard *keyboard, uint32_t keysym, enum key_mode mode,
                           struct error *err);
int virtual_keyboard_release(struct seat *seat, uint32_t keysym, struct error *err);
int virtual_keyboard_type(struct virtual_keyboard *keyboard, const uint32_t *keysyms, size_t count,
                          struct error *err);

bool virtual_keyboard_holds_shift(const struct virtual_keyboard *keyboard);

void data_control_open(struct data_control *control, struct wayland_client *client,
                       struct wl_seat *seat);
void data_control_close(struct data_control *control);

/* Like a seat's read_selection and write_selection. */
int data_control_read(struct seat *seat, enum selection selection, struct clipboard_content *out,
                      struct error *err);
int data_control_write(struct seat *seat, enum selection selection,
                       const struct clipboard_content *content, struct error *err);

/* Like a seat's offer_primary. Call the second just before what pastes the primary selection. */
int data_control_offer_primary(struct seat *seat, const struct clipboard_content *content,
                               struct error *err);
int data_control_claim_primary(struct data_control *control, struct error *err);
/* When to claim it though nothing pastes, or INT64_MAX while a program has it. One that has yet to
 * read the keys that select its text would lose that selection to an earlier claim. */
int64_t data_control_claim_due_us(const struct data_control *control);
