/* A picture as a display keeps it: in any format, and perhaps turned. */
#pragma once

#include "base/pixels.h"
#include "capture/pixel_format.h"

struct raw_picture {
    const uint8_t *data;
    int width, height;
    ptrdiff_t pitch_bytes;
    const struct pixel_format *format;
    /* What was done to the upright picture, as Wayland numbers it: 4 mirrors it, and then 1 to 3
     * are quarter turns counterclockwise. */
    int transform;
};

/* Where a part of it lies once it is upright. */
struct rect raw_picture_upright(const struct raw_picture *raw, struct rect part);

/* Draws what `to` has of `part`, which is upright, with the picture's corner at x,y. */
void raw_picture_draw(const struct raw_picture *raw, struct rect part, const struct pixels *to,
                      int x, int y);
