/* The pointer's image and place on each output, which ext-image-copy-capture gives apart from the
 * screen. */
#pragma once

#include "capture/cursor.h"
#include "capture/wayland/output_capture.h"

struct output_cursor {
    struct copier copier;
    struct ext_image_capture_source_v1 *source;
    struct cursor_image image;
    bool exists; /* its session, on the compositor's side */
    bool is_here;
    int x, y;
    int hotspot[2], next_hotspot[2]; /* a new one comes with the next image */
};

/* A zeroed struct is an empty one. */
struct cursor_capture {
    struct wl_seat *seat;
    struct wl_pointer *pointer;
    bool seat_has_pointer;
    /* Hyprland counts in logical units. If its user denies the pointer it makes no session, and
     * ends the connection on any request to that. */
    bool is_hyprland;
    unsigned outputs_version;
    struct output_cursor each[MONITORS_MAX]; /* by the slots of the outputs */
};

void cursor_capture_start(struct cursor_capture *cursors, struct compositor *compositor);
/* Call it after output_capture_update. */
void cursor_capture_update(struct cursor_capture *cursors, struct output_capture *capture);
void cursor_capture_free(struct cursor_capture *cursors);

/* Like source_cursor. */
void cursor_capture_get(const struct cursor_capture *cursors, const struct output_capture *capture,
                        struct cursor *out);
