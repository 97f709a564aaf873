/* Asks the X server about windows: which there are, where they lie and what covers them. */
#pragma once

#include "base/bytes.h"
#include "capture/source.h"
#include "capture/x11/connection.h"

struct window_state {
    struct rect place; /* on the screen, inside its border */
    int x, y;          /* the corner of that, in its parent */
    int border;
    uint8_t depth;
    bool viewable;
    bool paints; /* a program asks for its Expose events */
    xcb_visualid_t visual;
    xcb_colormap_t colormap;
};

/* False unless it is a window of our screen, of the class that has pixels. */
bool window_query(struct x11_connection *conn, xcb_window_t window, struct window_state *out);

/* The child of the root that holds it: its frame, or else itself. */
xcb_window_t window_top_level(struct x11_connection *conn, xcb_window_t window);

/* Start it zeroed but for the first member, and free `windows`. */
struct window_list {
    bool includes_hidden;
    struct bytes windows;     /* of struct window: the hidden ones, and then from bottom to top */
    struct error title_error; /* empty, unless a title needs a library that is missing */
};

/* Lists the windows that a person would point at: each program's own, and not its manager's
 * frame. With `only`, it lists just that one. */
int window_list(struct x11_connection *conn, xcb_window_t only, struct window_list *out,
                struct error *err);

/* Hands the layout those of the listed windows that are shared, counted from the corner of `area`.
 * The layout takes the list's memory. */
void window_list_describe(struct window_list *list, struct rect area, bool is_confined,
                          struct screen_layout *layout);

/* Whether a window that is above this one, or above an ancestor, reaches into `place` of the
 * screen. */
bool window_is_covered(struct x11_connection *conn, xcb_window_t window, struct rect place);
