/* What the parts of the portal's seat share. */
#pragma once

#include "capture/portal/remote.h"
#include "input/keysyms.h"
#include "input/wayland/client.h"

/* The user's own keyboard layout, which a zeroed struct does not know. A compositor drops, in
 * silence, a keysym that it lacks. */
struct user_layout {
    struct wl_seat *seat;
    struct wl_keyboard *keyboard;
    struct xkb_keymap *keymap;
    int64_t repeat_delay_us; /* after which a key that is down repeats, or 0 if none does */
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

#define PORTAL_TIMEOUT_US (10 * US_PER_S) /* each call passes through three processes */

struct remote_session {
    struct wayland_client client; /* its compositor may be unconnected */
    struct portal *portal;
    struct grant grant;
    struct clipboard_content offered;
    enum caps_lock caps_lock; /* by the last replies */
};

#define PORTAL_KEYS_DOWN_MAX 64

/* Start it zeroed, but for its session. */
struct portal_keyboard {
    struct remote_session *session;
    struct user_layout layout;
    struct held_key {
        uint32_t keysym;
        struct portal_stroke stroke;
        bool is_lifted; /* a modifier that is up for the sake of another key */
    } down[PORTAL_KEYS_DOWN_MAX];
    int down_count;
    bool adds_shift, adds_alt_gr;    /* down for the sake of another key */
    enum caps_lock caps_lock_before; /* the press of that key */
    int64_t pressed_us;              /* of the last press, or 0 once that is committed */
};

struct portal_seat {
    struct remote_session session;
    struct portal_keyboard keyboard;
    enum desktop desktop;
    uint64_t devices_serial;
    int64_t devices_us;
    struct point pointer; /* where it was last moved, in the desktop's logical units */
    bool has_moved;       /* in this batch, or since the buttons that are down were pressed */
    unsigned buttons;     /* a bit for each that is down */
};

#define REMOTE_NOTIFY(session, method, types, ...)                                                 \
    remote_call((session)->portal, REMOTE_DESKTOP, method, "a{sv}" types, 0, __VA_ARGS__)

/* Waits for the replies to all calls. `fd` gets that of the last, and may be NULL. */
int remote_session_await_replies(struct remote_session *session, int *fd, struct error *err);

/* Likewise, and then for the compositor, since the portal replies before that has taken a call. */
int remote_session_sync(struct remote_session *session, struct error *err);

/* Like wayland_pace_series for that index, or like wayland_pace for REMOTE_SINGLE.
 * FAULT_UNSUPPORTED unless the device is granted. */
#define REMOTE_SINGLE SIZE_MAX
int remote_session_pace(struct remote_session *session, uint32_t device, size_t index,
                        struct error *err);

/* Gives what is offered to those that have asked for it. */
void remote_session_serve_clipboard(struct remote_session *session);

/* These are the seat's calls. It types with the user's own layout. */
int portal_keyboard_press(struct seat *seat, uint32_t keysym, enum key_mode mode,
                          struct error *err);
int portal_keyboard_release(struct seat *seat, uint32_t keysym, struct error *err);
int portal_keyboard_type(struct seat *seat, const uint32_t *keysyms, size_t count,
                         struct error *err);
int portal_read_selection(struct seat *seat, enum selection selection,
                          struct clipboard_content *out, struct error *err);
int portal_write_selection(struct seat *seat, enum selection selection,
                           const struct clipboard_content *content, struct error *err);
