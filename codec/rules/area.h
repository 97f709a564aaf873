/* The area average, down columns and then along rows.
 *
 * Each weight is the exact overlap of two pixels, at any ratio, and fits a signed 16-bit multiply.
 * Between the passes a channel is held in 128ths. Only those steps round, by 0.04 levels in all. */
#pragma once

#include "base/portable.h"

#define AREA_COLUMN_SHIFT 7
#define AREA_ROW_SHIFT 14
#define AREA_FRACTION_BITS 7
#define AREA_ROUNDING 68 /* a half, and what the steps before have dropped */

/* A source pixel is `source_span` long and a result pixel `result_span`, which is 16384 to 32767.
 */
struct area_axis {
    int source_span, result_span;
    uint32_t reciprocal; /* 2^30 / result_span */
};

PORTABLE struct area_axis area_axis_for(int source_size, int result_size)
{
    int stretch = 32767 / source_size;
    struct area_axis axis = {result_size * stretch, source_size * stretch, 0};
    int reciprocal = ((1 << 30) + axis.result_span / 2) / axis.result_span;
    axis.reciprocal = (uint32_t)min_int(reciprocal, 65535);
    return axis;
}

/* The source pixels under result pixel `at` are first to end - 1. */
PORTABLE int area_first(struct area_axis axis, int at)
{
    return (int)((uint32_t)(at * axis.result_span) / (uint32_t)axis.source_span);
}

PORTABLE int area_end(struct area_axis axis, int at)
{
    return (int)((uint32_t)((at + 1) * axis.result_span - 1) / (uint32_t)axis.source_span) + 1;
}

/* For a source pixel under the result pixel. */
PORTABLE int area_weight(struct area_axis axis, int at, int source)
{
    return min_int((at + 1) * axis.result_span, (source + 1) * axis.source_span) -
           max_int(at * axis.result_span, source * axis.source_span);
}

PORTABLE uint32_t area_finish_column(uint32_t weighted_sum, uint32_t reciprocal)
{
    return (weighted_sum >> AREA_COLUMN_SHIFT) * reciprocal >> 16;
}

PORTABLE uint32_t area_finish_row(uint32_t weighted_sum, uint32_t reciprocal)
{
    return (((weighted_sum >> AREA_ROW_SHIFT) * reciprocal >> 16) + AREA_ROUNDING) >>
           AREA_FRACTION_BITS;
}
