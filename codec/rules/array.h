/* How the samples of an array become pixels, on every engine. */
#pragma once

#include <math.h>
#include <string.h>

#include "codec/engine.h"

#define FLOAT16_INFINITY 0x7c00
#define FLOAT16_REBIAS ((127 - 15) << 23)

PORTABLE int sample_bytes(enum sample_type type)
{
    return type == SAMPLE_UINT8 ? 1 : type == SAMPLE_FLOAT64 ? 8 : type == SAMPLE_FLOAT32 ? 4 : 2;
}

/* Clamped to 0..1, and rounded to the nearest level, halves to even. NaN is 0. */
PORTABLE uint32_t level_of_float(uint32_t bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value >= 1 ? 255 : value > 0 ? (uint32_t)rintf(value * 255) : 0;
}

PORTABLE uint32_t level_of_double(double value)
{
    return value >= 1 ? 255 : value > 0 ? (uint32_t)rint(value * 255) : 0;
}

/* Subnormals and infinity get another value, but the same level. */
PORTABLE uint32_t level_of_float16(uint32_t bits)
{
    return bits > FLOAT16_INFINITY ? 0 : level_of_float((bits << 13) + FLOAT16_REBIAS);
}

/* The sample is aligned to its size. */
PORTABLE uint32_t sample_level(const uint8_t *sample, enum sample_type type)
{
    switch (type) {
    case SAMPLE_FLOAT16:
        return level_of_float16(*(const uint16_t *)sample);
    case SAMPLE_BFLOAT16:
        return level_of_float((uint32_t)(*(const uint16_t *)sample) << 16);
    case SAMPLE_FLOAT32:
        return level_of_float(*(const uint32_t *)sample);
    case SAMPLE_FLOAT64:
        return level_of_double(*(const double *)sample);
    default:
        return *sample;
    }
}

/* The rows are counted on from one picture into the next. */
PORTABLE ptrdiff_t array_row_offset(const struct array *array, int row)
{
    if (row < array->height)
        return row * array->row_stride_bytes;
    return row / array->height * array->picture_stride_bytes +
           row % array->height * array->row_stride_bytes;
}

PORTABLE struct array array_moved(const struct array *array, ptrdiff_t offset_bytes)
{
    struct array moved = *array;
    moved.red += offset_bytes;
    moved.green += offset_bytes;
    moved.blue += offset_bytes;
    moved.alpha = array->alpha ? array->alpha + offset_bytes : NULL;
    return moved;
}

/* Whether a row is RGB or BGR pixels side by side, of three samples or four. */
PORTABLE bool array_is_interleaved(const struct array *array)
{
    ptrdiff_t size = sample_bytes(array->type), step = array->green - array->red;
    return (step == size || step == -size) && array->blue - array->green == step &&
           (!array->alpha || array->alpha - array->green == 2 * size) &&
           (array->column_stride_bytes == 4 * size ||
            (array->column_stride_bytes == 3 * size && !array->alpha));
}

/* The pixel that lies `offset_bytes` from the top left one. */
PORTABLE uint32_t array_pixel(const struct array *array, enum sample_type type,
                              ptrdiff_t offset_bytes)
{
    uint32_t alpha = array->alpha ? sample_level(array->alpha + offset_bytes, type) : 0;
    return alpha << 24 | sample_level(array->red + offset_bytes, type) << 16 |
           sample_level(array->green + offset_bytes, type) << 8 |
           sample_level(array->blue + offset_bytes, type);
}

PORTABLE uint32_t pixel_use_alpha(uint32_t pixel, enum alpha_use use)
{
    uint32_t alpha = pixel >> 24, result = alpha << 24;
    if (use == ALPHA_COPY)
        return pixel;
    for (int shift = 0; alpha && shift < 24; shift += 8) {
        uint32_t level = pixel >> shift & 0xff;
        level = use == ALPHA_PREMULTIPLY ? (level * alpha + 127) / 255
                                         : (level * 255 + alpha / 2) / alpha;
        result |= (level < 255 ? level : 255) << shift;
    }
    return result;
}
