/* Copies tiles out of the X server, in one round trip. */
#pragma once

#include "capture/pixel_format.h"
#include "capture/x11/staging.h"

struct fetching {
    const struct staging *staging; /* with room for all of the area */
    xcb_drawable_t drawable;
    struct rect area; /* in the drawable */
    const struct pixel_format *format;
    const struct tile_set *tiles;   /* of the area */
    const struct band_taker *taker; /* or NULL */
    struct tile_set *handed;        /* empty; gets the tiles that the taker took */
};

/* Sets the frame's pixels and adds to its grabbed_bytes. False if the server would not give them.
 */
bool fetch_tiles(const struct fetching *fetching, struct frame *frame);

/* The same from the server's own memory. Pixels that are BGRX stay there, and need no staging. */
bool fetch_from_file(const struct fetching *fetching, const struct pixels *file,
                     struct frame *frame);
