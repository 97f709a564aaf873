/* Which window a top-level object is, and where its boxes lie on the screen.
 *
 * Toolkits disagree about scale and origin, and about whether a window includes its frame or its
 * shadow. So all follows from laying the object's own box over the window's. */
#pragma once

#include "capture/atspi/application.h"

/* How far rounding at a scale may move an edge. */
#define ROUNDING_PIXELS 3

struct placement {
    struct node *node;
    const struct window *window; /* NULL if the display gives no places, and no title agrees */
    double scale, dx, dy;
};

struct rect placement_map(const struct placement *placement, struct rect box);

/* Pairs `tops`, which have their box and name, with windows. Those that are on no window of the
 * screen are left out. `out` has room for all; returns how many it has. */
int placements_match(const struct application *application, const struct screen_report *screen,
                     struct node_list tops, struct placement *out);

/* The topmost popup of that process which holds most of `place`, or NULL. */
const struct window *popup_holding(const struct screen_report *screen, pid_t pid,
                                   struct rect place);
/* The lowest above the window `below` that is larger than `place` by `slack` at most, or NULL. */
const struct window *popup_of_size(const struct screen_report *screen, pid_t pid, struct rect place,
                                   uint32_t below, int slack);
