/* Tiles of a picture that is kept but seldom read, in about a tenth of the memory for a desktop.
 * Each is run-length coded by itself, so that any can be replaced or read alone. */
#pragma once

#include "base/pixels.h"
#include "base/tiles.h"

/* It may lack any tile. A zeroed struct is ready to resize or free. */
struct packed_picture {
    int width, height;
    struct packed_tile **tiles; /* NULL for one that it lacks. They are from malloc. */
};

/* Leaves it with no tile. */
int packed_picture_resize(struct packed_picture *packed, int width, int height, struct error *err);
void packed_picture_free(struct packed_picture *packed);
size_t packed_picture_bytes(const struct packed_picture *packed);

/* Takes in that tile of a picture of its size, from pixels_allocate_framed. */
int packed_picture_put(struct packed_picture *packed, int tile, const struct pixels *picture,
                       struct error *err);
/* It must have the tile, and `to` the tile's size. */
void packed_picture_get(const struct packed_picture *packed, int tile, const struct pixels *to);
void packed_picture_drop(struct packed_picture *packed, int tile);
