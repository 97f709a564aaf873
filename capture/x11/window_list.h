/* Lists the windows that a person would point at: each program's own, not its manager's frame. */
#pragma once

#include "base/bytes.h"
#include "capture/source.h"
#include "capture/x11/link.h"

/* Appends a struct window for each that is shown, from bottom to top; or for `only` alone. */
int window_list(struct link *link, xcb_window_t only, struct bytes *windows, struct error *err);

/* Whether a window that is above this one, or above an ancestor, reaches into `place` of the
 * screen. */
bool window_is_covered(struct link *link, xcb_window_t window, struct rect place);
