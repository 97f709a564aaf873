/* Vector kernels include this after defining yuv_eights, which returns where it has stopped. */
#pragma once

#include "codec/rules/colour.h"

static void yuv_row_in_eights(uint32_t *to, const struct yuv_row *from, int first_x, int count)
{
    int x = first_x, end = first_x + count;
    for (; x < end && x % 8; x++)
        to[x - first_x] = yuv_row_pixel(from, x);
    uint32_t *aligned = &to[x - first_x];
    x = from->chroma_shift == 0   ? yuv_eights(aligned, *from, x, end, 0)
        : from->chroma_shift == 1 ? yuv_eights(aligned, *from, x, end, 1)
                                  : yuv_eights(aligned, *from, x, end, 2);
    for (; x < end; x++)
        to[x - first_x] = yuv_row_pixel(from, x);
}
