/* Copies tiles out of the X server, in one round trip. */
#pragma once

#include "capture/pixel_format.h"
#include "capture/x11/staging.h"

/* `tiles` are those of `area`, a part of `drawable`, and the staging must have room for all of it.
 * Sets the frame's pixels and adds to its grabbed_bytes. False if the server would not give them.
 */
bool fetch_tiles(const struct staging *staging, xcb_drawable_t drawable, struct rect area,
                 const struct pixel_format *format, const struct tile_set *tiles,
                 struct frame *frame);
