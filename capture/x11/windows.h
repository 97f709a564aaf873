/* Asks the X server about windows: which there are, where they lie and what covers them. */
#pragma once

#include "base/bytes.h"
#include "capture/source.h"
#include "capture/x11/connection.h"

/* Makes the key if need be. It is empty if there is no such window. */
void window_key_get(struct x11_connection *conn, xcb_atom_t property, xcb_window_t window,
                    char key[WINDOW_KEY_SIZE]);

xcb_atom_t window_key_property(struct x11_connection *conn);

/* Appends a struct window for each that is shown, from bottom to top; or for `only` alone. */
int window_list(struct x11_connection *conn, xcb_window_t only, struct bytes *windows,
                struct error *err);

/* Whether a window that is above this one, or above an ancestor, reaches into `place` of the
 * screen. */
bool window_is_covered(struct x11_connection *conn, xcb_window_t window, struct rect place);

struct capture_target;
struct x11_screen;

/* Fills in the monitors, windows and pointer as if `shown` were the whole screen. It leaves out the
 * monitors of a window. The arrays are from malloc, on failure too. */
int layout_describe(struct screen_layout *layout, struct x11_connection *conn,
                    const struct x11_screen *screen, const struct capture_target *shown,
                    struct error *err);
