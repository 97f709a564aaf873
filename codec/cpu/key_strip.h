/* Codes a strip of a key picture as it is taken in. */
#pragma once

#include "codec/cpu/kernels.h"

#define STRIP_MAX_TILES 32 /* so that its rows fit the first cache, and threads end together */

struct key_scratch {
    uint32_t rows[2][MARGIN_PIXELS + STRIP_MAX_TILES * TILE_SIDE]; /* they take turns */
    /* The spare line also spreads these over the cache's sets. */
    struct tile_slot {
        uint8_t runs[TILE_MAX_RUNS_BYTES], literals[TILE_MAX_LITERALS_BYTES + CACHE_LINE_BYTES];
    } slots[STRIP_MAX_TILES];
};

/* `kept` gets the strip's clean pixels. Its rows start at cache lines, and reach to a tile's end.
 */
void code_key_strip(const struct cpu_kernels *kernels, const struct pixels *from,
                    const struct pixels *kept, struct rect strip, struct key_scratch *scratch,
                    struct tile_output *out);
