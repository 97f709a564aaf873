/* Vector kernels include this after defining histogram_eight and eight_are. */
#pragma once

#include "codec/cpu/kernels.h"

static void histogram_row_in_eights(struct histogram *sums, const uint32_t *row, int count,
                                    struct segment_limits limits)
{
    int x = 0;
    while (x + 8 <= count) {
        int flat = 0; /* counted at once, as increments of one bin wait for each other */
        while (x + flat + 8 <= count && eight_are(row + x + flat, row[x]))
            flat += 8;
        if (flat)
            histogram_add(sums, row[x], (uint32_t)flat, limits);
        else
            histogram_eight(sums, row + x, limits);
        x += max_int(flat, 8);
    }
    for (; x < count; x++)
        histogram_add(sums, row[x], 1, limits);
}
