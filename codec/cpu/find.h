/* The arguments of the kernels that find a needle, and the scalar steps that they share. */
#pragma once

#include "codec/needle.h"

/* A probe as the kernels read it. Its bounds fill all four bytes. */
struct placed_probe {
    int32_t first, second; /* in bytes from the place */
    uint32_t lows, highs;
};

/* A row of places, in the planes of the blocks' means. */
struct shape_row {
    const uint8_t *means;
    const struct placed_probe *probes;
    int pair_count, probe_count;
    int pair_gain, colour_gain;
    int max_sum;
};

struct placed_spot {
    ptrdiff_t offset; /* in pixels from the place */
    uint32_t pixel;
};

static inline bool spots_fit(const uint32_t *place, const struct placed_spot *spots, int count)
{
    for (const struct placed_spot *spot = spots; spot < spots + count; spot++) {
        if (place[spot->offset] != spot->pixel)
            return false;
    }
    return true;
}
