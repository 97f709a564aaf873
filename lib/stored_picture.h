/* A copy of an engine picture, or of some of its tiles, that is seldom read. On the CPU it is
 * packed. On a GPU it stays as it is, and so never crosses the bus. */
#pragma once

#include "codec/engine.h"
#include "codec/packed_picture.h"

/* Start it zeroed. */
struct stored_picture {
    struct rect place;            /* in the original: whole tiles */
    struct packed_picture packed; /* it is in one of these two */
    struct pixels plain;
};

void stored_picture_release(struct stored_picture *stored, struct engine *engine);

/* Takes in those tiles of a whole engine picture. With NULL it takes all, and the picture's size.
 */
int stored_picture_update(struct stored_picture *stored, struct engine *engine,
                          const struct pixels *picture, const struct tile_set *tiles,
                          struct error *err);

/* Moves the marked tiles of one row to a zeroed `out`. They must then be updated. */
int stored_picture_split(struct stored_picture *stored, struct engine *engine,
                         const struct tile_set *tiles, int row, struct stored_picture *out,
                         struct error *err);

/* Draws what it has of `area`, which is whole tiles of the original, into an engine picture of that
 * size. */
int stored_picture_draw(const struct stored_picture *stored, struct engine *engine,
                        struct rect area, const struct pixels *to, struct error *err);

/* Copies a tile of a whole one to host pixels of the tile's size. */
int stored_picture_read_tile(const struct stored_picture *stored, struct engine *engine, int tile,
                             const struct pixels *to, struct error *err);

static inline bool stored_picture_is_of(const struct stored_picture *stored,
                                        const struct pixels *picture)
{
    return rect_equal(stored->place, pixels_bounds(picture));
}
