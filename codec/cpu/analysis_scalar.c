#include "codec/cpu/kernels.h"

static struct row_diff diff_row_scalar(uint32_t *to, const uint32_t *picture,
                                       const uint32_t *baseline, const uint32_t *skipped, int count,
                                       int threshold, enum diff_mode mode)
{
    struct row_diff row = {0};
    for (int x = 0; x < count; x++) {
        uint32_t pixel = row_diff_add(
            &row, x, picture[x], skipped && skipped[x] ? picture[x] : baseline[x], threshold, mode);
        if (to)
            to[x] = pixel;
    }
    return row;
}

static void histogram_row_scalar(struct histogram *sums, const uint32_t *row, int count,
                                 struct segment_limits limits)
{
    for (int x = 0; x < count; x++)
        histogram_add(sums, row[x], 1, limits);
}

static void segment_row_scalar(uint32_t *to, const uint32_t *row, int count,
                               struct segment_limits limits)
{
    for (int x = 0; x < count; x++)
        to[x] = segment_of(hsv_of(row[x]), limits);
}

void analysis_kernels_scalar(struct cpu_kernels *kernels)
{
    kernels->diff_row = diff_row_scalar;
    kernels->histogram_row = histogram_row_scalar;
    kernels->segment_row = segment_row_scalar;
}
