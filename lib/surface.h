/* The lasting picture of a screen or window, which knows when each tile last changed. */
#pragma once

#include "codec/engine.h"

/* Read its fields freely. Start it as {.engine = engine}. */
struct surface {
    struct engine *engine;
    struct pixels picture; /* on the engine; no data before the first update */
    uint64_t seq;          /* a serial, new with every change */
    uint64_t previous_seq;
    uint64_t *tile_seqs;
    struct tile_set changed; /* by the last update */
    struct tile_set ahead;   /* changed by surface_take_ahead since then */
    struct pixels converted; /* YUV frames pass through here */
};

void surface_release(struct surface *surface);

/* Takes in the `damage` tiles (NULL for all) of any pixels. A new size takes in all of them.
 * Returns 1 if a pixel or the size changed, else 0. */
int surface_update(struct surface *surface, const struct pixels *frame,
                   const struct tile_set *damage, struct error *err);
/* Takes in some tiles of the frame that the next update completes. Nobody may read the picture
 * between the two. False if it has not, as for a new size. */
bool surface_take_ahead(struct surface *surface, const struct pixels *frame,
                        const struct tile_set *tiles);
int surface_update_yuv(struct surface *surface, const struct yuv_planes *frame, struct error *err);
