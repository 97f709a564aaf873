/* The pointer's image and place on each output, which ext-image-copy-capture gives apart from the
 * screen. */
#pragma once

#include "capture/sprite.h"
#include "capture/wayland/screens.h"

struct output_pointer {
    struct tap tap;
    struct ext_image_capture_source_v1 *source;
    struct sprite sprite;
    bool exists; /* its session, on the compositor's side */
    bool is_here;
    int x, y;
    int hotspot[2], next_hotspot[2]; /* a new one comes with the next image */
};

/* A zeroed struct is an empty one. */
struct pointers {
    struct wl_seat *seat;
    struct wl_pointer *pointer;
    bool seat_has_pointer;
    /* Hyprland counts in logical units. If its user denies the pointer it makes no session, and
     * ends the connection on any request to that. */
    bool is_hyprland;
    unsigned outputs_version;
    struct output_pointer each[PANES_MAX]; /* as the taps of the screens */
};

void pointers_follow(struct pointers *pointers, struct compositor *compositor);
/* Call it after screens_tend. */
void pointers_tend(struct pointers *pointers, struct screens *screens);
void pointers_free(struct pointers *pointers);

/* Like source_cursor. */
void pointers_cursor(const struct pointers *pointers, const struct screens *screens,
                     struct cursor *out);
