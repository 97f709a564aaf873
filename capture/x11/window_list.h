/* Lists the windows that a person would point at: each program's own, not its manager's frame. */
#pragma once

#include "base/bytes.h"
#include "capture/source.h"
#include "capture/x11/link.h"

/* Appends a struct window for each that is shown, from bottom to top; or for `only` alone. */
int window_list(struct link *link, xcb_window_t only, struct bytes *windows, struct error *err);
