/* Composite starts each pixmap of a window as a copy of the screen in its place, with whatever lies
 * behind it or covers it. X then paints only the window's shape, and only where it has a
 * background. These paint the rest black, in the pixmap itself, so no later drawing can bring it to
 * light.
 *
 * They need XFixes and Damage. */
#pragma once

#include "base/error.h"
#include "base/rect.h"
#include "capture/x11/connection.h"

struct window_pixmap {
    xcb_window_t window;
    xcb_pixmap_t pixmap;
    struct rect inside; /* the window's place in the pixmap */
    uint32_t black;
};

/* The screen does not show this part. */
void pixmap_clear_outside_shape(struct x11_connection *conn, const struct window_pixmap *what);

/* The rectangle around what the screen does not show of the window. */
struct rect pixmap_covered_area(struct x11_connection *conn, const struct window_pixmap *what);

/* Blackens the window and its descendants where they have no background, and asks their programs to
 * paint there, in requests that are not yet flushed. With `covered_only` it spares what the screen
 * shows. `to_paint` becomes the rectangle around those parts, and around those of `exposed`, which
 * X has just cleared, that a program paints over its background. */
int pixmap_clear_bare_windows(struct x11_connection *conn, const struct window_pixmap *what,
                              bool covered_only, struct rect exposed, struct rect *to_paint,
                              struct error *err);
