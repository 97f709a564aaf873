#pragma once

#include "capture/x11/target.h"

/* Fills in the monitors, windows and pointer as if `shown` were the whole screen. It leaves out the
 * monitors of a window. The arrays are from malloc, on failure too. */
int layout_describe(struct screen_layout *layout, struct link *link, const struct screen *screen,
                    const struct target *shown, struct error *err);
