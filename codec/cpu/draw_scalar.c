#include "codec/cpu/kernels.h"

static void take_row_scalar(const struct row_to_take *row)
{
    for (int x = 0; x < row->count; x++) {
        uint32_t pixel = pixel_clean(row->from[x], row->order);
        if (pixel != row->against[x])
            row->tile_states[x / TILE_SIDE] |= TILE_CHANGED;
        row->to[x] = pixel;
    }
}

static void gray_row_scalar(uint32_t *to, const uint32_t *from, int count, enum pixel_order order)
{
    for (int x = 0; x < count; x++)
        to[x] = gray_pixel(luma_of(pixel_clean(from[x], order)));
}

static void mix_columns_scalar(uint16_t *to, const struct column_mix *mix, int count)
{
    for (int i = 0; i < 4 * count; i++)
        to[i] = column_mix_channel(mix, i);
}

static void mix_row_scalar(uint32_t *to, const struct row_mix *mix, int count)
{
    for (int x = 0; x < count; x++) {
        const struct mix_weights *weights = &mix->weights[x / 8 * mix->pairs];
        to[x] = 0;
        for (int channel = 0; channel < 3; channel++) {
            uint32_t sum = 0;
            for (int tap = 0; tap < 2 * mix->pairs; tap++)
                sum += (uint32_t)weights[tap / 2].of[x % 8][tap % 2] *
                       mix->columns[4 * (mix->firsts[x] + tap) + channel];
            to[x] |= area_finish_row(sum, mix->reciprocal) << 8 * channel;
        }
    }
}

static void halve_row_scalar(uint32_t *to, const uint32_t *upper, const uint32_t *lower, int count)
{
    for (int x = 0; x < count; x++)
        to[x] = halved_pixel(upper + 2 * x, lower + 2 * x);
}

static void two_thirds_row_scalar(uint32_t *to, const uint32_t *near, const uint32_t *middle,
                                  int count)
{
    for (int x = 0; x < count; x++)
        to[x] = two_thirds_pixel(near, middle, x);
}

static void yuv_row_scalar(uint32_t *to, const struct yuv_row *from, int first_x, int count)
{
    for (int x = 0; x < count; x++)
        to[x] = yuv_row_pixel(from, first_x + x);
}

void draw_kernels_scalar(struct cpu_kernels *kernels)
{
    kernels->take_row = take_row_scalar;
    kernels->gray_row = gray_row_scalar;
    kernels->mix_columns = mix_columns_scalar;
    kernels->mix_row = mix_row_scalar;
    kernels->halve_row = halve_row_scalar;
    kernels->two_thirds_row = two_thirds_row_scalar;
    kernels->yuv_row = yuv_row_scalar;
}
