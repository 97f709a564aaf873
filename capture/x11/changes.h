/* The tiles of one picture that may have changed since it was last grabbed.
 *
 * Damage events carry their rectangles, so no round trip is spent on asking for them. The server
 * reports each pixel once until changes_take clears its record, just ahead of the grab: what is
 * drawn later is reported anew. A slow sweep marks every tile in turn, for what goes unreported. */
#pragma once

#include <xcb/damage.h>

#include "base/tiles.h"
#include "capture/x11/link.h"

/* Start it zeroed. */
struct changes {
    xcb_damage_damage_t damage; /* 0 without the extension */
    int origin_x, origin_y;     /* of the picture, in the watched window */
    struct tile_set marked, taken;
    int64_t sweep_due_us;
    int sweep_slice;
};

void changes_watch(struct changes *changes, struct link *link, xcb_window_t window);
void changes_unwatch(struct changes *changes, struct link *link);
void changes_free(struct changes *changes);

/* Starts on `area` of the watched window, with every tile marked. */
int changes_reset(struct changes *changes, struct rect area, struct error *err);

void changes_note(struct changes *changes, xcb_rectangle_t damaged);

/* Marks what is due by now. Without Damage that is everything, up to `fps` times a second. */
void changes_sweep(struct changes *changes, double fps);

/* Gives the marked tiles, until the next call, and leaves none marked. Grab them afterwards. */
const struct tile_set *changes_take(struct changes *changes, struct link *link);
