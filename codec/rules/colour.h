/* What every engine makes of one 0x00RRGGBB pixel. docs/analysis.md gives the same formulas. */
#pragma once

#include "codec/engine.h"

#define LUMA_RED 9798 /* BT.601, in 32768ths */
#define LUMA_GREEN 19235
#define LUMA_BLUE 3735
#define LUMA_BITS 15

#define HIGHLIGHT_COLOUR 0xff0000
#define HIGHLIGHT_PALEST 192

#define FIRST_COOL_HUE 4 /* of 16 steps: 90 degrees */
#define FIRST_WARM_HUE 12

#define YUV_BITS 13

PORTABLE int red_of(uint32_t pixel)
{
    return (int)(pixel >> 16 & 0xff);
}

PORTABLE int green_of(uint32_t pixel)
{
    return (int)(pixel >> 8 & 0xff);
}

PORTABLE int blue_of(uint32_t pixel)
{
    return (int)(pixel & 0xff);
}

PORTABLE uint32_t pixel_of(int red, int green, int blue)
{
    return (uint32_t)(red << 16 | green << 8 | blue);
}

PORTABLE int luma_of(uint32_t pixel)
{
    return (LUMA_RED * red_of(pixel) + LUMA_GREEN * green_of(pixel) + LUMA_BLUE * blue_of(pixel) +
            (1 << (LUMA_BITS - 1))) >>
           LUMA_BITS;
}

PORTABLE uint32_t gray_pixel(int level)
{
    return (uint32_t)level * 0x010101;
}

/* `over` is premultiplied ARGB. */
PORTABLE uint32_t blend_pixel(uint32_t under, uint32_t over)
{
    int clear = 255 - (int)(over >> 24);
    return pixel_of(min_int(red_of(over) + (red_of(under) * clear + 127) / 255, 255),
                    min_int(green_of(over) + (green_of(under) * clear + 127) / 255, 255),
                    min_int(blue_of(over) + (blue_of(under) * clear + 127) / 255, 255));
}

PORTABLE int largest_channel(uint32_t pixel)
{
    return max_int(max_int(red_of(pixel), green_of(pixel)), blue_of(pixel));
}

PORTABLE uint32_t subtract_pixel(uint32_t a, uint32_t b)
{
    return pixel_of(max_int(red_of(a) - red_of(b), 0), max_int(green_of(a) - green_of(b), 0),
                    max_int(blue_of(a) - blue_of(b), 0));
}

PORTABLE uint32_t distance_pixel(uint32_t a, uint32_t b)
{
    return subtract_pixel(a, b) | subtract_pixel(b, a);
}

PORTABLE uint32_t diff_pixel(uint32_t pixel, uint32_t baseline, bool changed, enum diff_mode mode)
{
    if (mode == DIFF_HIGHLIGHT)
        return changed ? HIGHLIGHT_COLOUR : gray_pixel(HIGHLIGHT_PALEST + luma_of(pixel) / 4);
    if (!changed)
        return 0;
    return mode == DIFF_SUBTRACT ? subtract_pixel(pixel, baseline)
                                 : distance_pixel(pixel, baseline);
}

struct hsv {
    int hue_step;          /* 0 to 15 */
    int saturation, value; /* 0 to 255 */
};

PORTABLE struct hsv hsv_of(uint32_t pixel)
{
    int red = red_of(pixel), green = green_of(pixel), blue = blue_of(pixel);
    struct hsv hsv = {0, 0, largest_channel(pixel)};
    int chroma = hsv.value - min_int(min_int(red, green), blue);
    if (chroma == 0)
        return hsv;
    /* The hue in sixths of a turn, times the chroma. */
    int turn = hsv.value == red     ? green - blue + (green < blue ? 6 * chroma : 0)
               : hsv.value == green ? blue - red + 2 * chroma
                                    : red - green + 4 * chroma;
    hsv.hue_step = (int)((unsigned)(8 * turn) / (unsigned)(3 * chroma));
    hsv.saturation = (int)((unsigned)(255 * chroma) / (unsigned)hsv.value);
    return hsv;
}

PORTABLE int hsv_bin(struct hsv hsv)
{
    return 16 * hsv.hue_step + 4 * (hsv.saturation >> 6) + (hsv.value >> 6);
}

PORTABLE enum segment segment_of(struct hsv hsv, struct segment_limits limits)
{
    if (hsv.value < limits.dark_below)
        return SEGMENT_DARK;
    if (hsv.saturation < limits.neutral_below)
        return SEGMENT_NEUTRAL;
    return hsv.hue_step >= FIRST_COOL_HUE && hsv.hue_step < FIRST_WARM_HUE ? SEGMENT_COOL
                                                                           : SEGMENT_WARM;
}

/* BT.601, in 8192ths. */
struct yuv_matrix {
    int black, luma, red_v, green_u, green_v, blue_u;
};

PORTABLE struct yuv_matrix yuv_matrix_for(bool full_range)
{
    struct yuv_matrix full = {0, 8192, 11485, -2819, -5850, 14516};
    struct yuv_matrix limited = {16, 9539, 13075, -3209, -6660, 16525};
    return full_range ? full : limited;
}

PORTABLE uint32_t yuv_pixel(int y, int u, int v, struct yuv_matrix matrix)
{
    int luma = (y - matrix.black) * matrix.luma + (1 << (YUV_BITS - 1));
    int red = luma + matrix.red_v * (v - 128);
    int green = luma + matrix.green_u * (u - 128) + matrix.green_v * (v - 128);
    int blue = luma + matrix.blue_u * (u - 128);
    return pixel_of(clamp_int(red >> YUV_BITS, 0, 255), clamp_int(green >> YUV_BITS, 0, 255),
                    clamp_int(blue >> YUV_BITS, 0, 255));
}

/* One row of planes. `x` counts from the planes' own left edge. */
struct yuv_row {
    const uint8_t *y, *u, *v;
    int chroma_shift;
    struct yuv_matrix matrix;
};

PORTABLE struct yuv_row yuv_row_of(const struct yuv_planes *planes, int y)
{
    ptrdiff_t chroma_at = (y >> planes->chroma_shift_y) * planes->chroma_pitch_bytes;
    struct yuv_row row = {planes->y + y * planes->y_pitch_bytes,
                          planes->u ? planes->u + chroma_at : NULL,
                          planes->u ? planes->v + chroma_at : NULL, planes->chroma_shift_x,
                          yuv_matrix_for(planes->full_range)};
    return row;
}

PORTABLE uint32_t yuv_row_pixel(const struct yuv_row *row, int x)
{
    int at = x >> row->chroma_shift;
    return yuv_pixel(row->y[x], row->u ? row->u[at] : 128, row->u ? row->v[at] : 128, row->matrix);
}
