#pragma once

#include "base/pixels.h"

/* Packs the blue bytes of row `y` into `row`, and returns that. */
static inline uint8_t *gray_row_from(const struct pixels *pixels, int y, uint8_t *row)
{
    const uint32_t *from = pixels_row(pixels, y);
    for (int x = 0; x < pixels->width; x++)
        row[x] = (uint8_t)from[x];
    return row;
}
