/* Tells video from text, within one tile. Video changes gently, and its pixels differ a little from
 * their neighbours. Text is flat, with steep edges. */
#pragma once

#include "base/pixels.h"

struct tile_change {
    bool changed;
    int novel_pixels; /* changed, and unlike both neighbours: what exact coding pays for */
    bool is_video;    /* by itself, with no help from the tiles around it */
    struct rect box;  /* around what may be video, to the pixel; in the picture's coordinates */
};

/* Both pictures must be readable over the tile's whole square, a column to its left and a row
 * above. */
struct tile_change tile_change_measure(const struct pixels *now, const struct pixels *before, int x,
                                       int y);
