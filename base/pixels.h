/* Descriptions of pictures in memory. None of them owns what it points to. */
#pragma once

#include "base/error.h"
#include "base/rect.h"

#define PICTURE_MAX_SIDE 32767
#define PICTURE_MAX_PIXELS (1 << 27)

/* The bytes of a pixel. The fourth is arbitrary on input and 0 in every picture that we make. */
enum pixel_order {
    PIXELS_BGRX,
    PIXELS_RGBX,
};

struct pixels {
    uint8_t *data;         /* the top row, aligned to 4 bytes */
    ptrdiff_t pitch_bytes; /* to the row below: a multiple of 4, negative if stored bottom-up */
    int width, height;
    enum pixel_order order;
    bool on_device; /* in CUDA memory */
};

/* Planar 8-bit YUV. */
struct yuv_planes {
    const uint8_t *y, *u, *v; /* u and v are NULL for mono */
    ptrdiff_t y_pitch_bytes, chroma_pitch_bytes;
    int chroma_shift_x, chroma_shift_y; /* 0 to 2: a chroma sample covers 1 << shift pixels */
    bool full_range;
    struct rect visible; /* the part that makes the picture */
    bool on_device;      /* in CUDA memory */
};

enum sample_type {
    SAMPLE_UINT8,
    SAMPLE_FLOAT16, /* floats go from 0 to 1 */
    SAMPLE_BFLOAT16,
    SAMPLE_FLOAT32,
    SAMPLE_FLOAT64,
};

/* Pictures as an array library holds them: with any strides, and each sample aligned to its size.
 */
struct array {
    /* The samples of the first top left pixel. Gray has one for all three. `alpha` may be NULL. */
    const uint8_t *red, *green, *blue, *alpha;
    ptrdiff_t column_stride_bytes, row_stride_bytes, picture_stride_bytes;
    int width, height;
    enum sample_type type;
};

/* The mouse pointer, to draw over a picture. */
struct cursor {
    const uint32_t *argb;     /* premultiplied, packed rows, in host memory */
    struct rect place;        /* of the image, not of its hotspot; empty if there is none to draw */
    uint64_t shape;           /* changes whenever the image does; 0 if nothing is known of it */
    int hotspot_x, hotspot_y; /* in the image */
};

PORTABLE uint32_t *pixels_row(const struct pixels *pixels, int y)
{
    return (uint32_t *)(pixels->data + y * pixels->pitch_bytes);
}

PORTABLE struct rect pixels_bounds(const struct pixels *pixels)
{
    struct rect bounds = {0, 0, pixels->width, pixels->height};
    return bounds;
}

PORTABLE bool pixels_same_size(const struct pixels *a, const struct pixels *b)
{
    return a->width == b->width && a->height == b->height;
}

/* `part` must lie within the picture. */
PORTABLE struct pixels pixels_crop(const struct pixels *pixels, struct rect part)
{
    struct pixels cropped = *pixels;
    cropped.data = (uint8_t *)(pixels_row(pixels, part.y) + part.x);
    cropped.width = part.width;
    cropped.height = part.height;
    return cropped;
}

/* The same memory, last row first. */
PORTABLE struct pixels pixels_flipped(const struct pixels *pixels)
{
    struct pixels flipped = *pixels;
    flipped.data = (uint8_t *)pixels_row(pixels, pixels->height - 1);
    flipped.pitch_bytes = -pixels->pitch_bytes;
    return flipped;
}

/* A pixel as 0x00RRGGBB. */
PORTABLE uint32_t pixel_clean(uint32_t pixel, enum pixel_order order)
{
    if (order == PIXELS_RGBX)
        return (pixel & 0xff) << 16 | (pixel & 0xff00) | (pixel >> 16 & 0xff);
    return pixel & 0xffffff;
}

/* FAULT_TOO_LARGE past the limits above, FAULT_INVALID for an empty size. */
int pixels_check_size(int64_t width, int64_t height, struct error *err);

/* A black BGRX picture in host memory, after checking the size. The caller frees it. */
int pixels_allocate(struct pixels *out, int width, int height, struct error *err);

/* For a picture of a checked size with a margin around it. */
int pixels_allocate_unchecked(struct pixels *out, int width, int height, struct error *err);

/* Also clears the description, so a second call is harmless. */
void pixels_free(struct pixels *pixels);

/* As pixels_allocate, but every row can be read to a whole number of tiles, and black pixels lie to
 * the left of the picture and above it. `dense` is as for pages_allocate. */
int pixels_allocate_framed(struct pixels *out, int width, int height, bool dense,
                           struct error *err);
void pixels_free_framed(struct pixels *pixels);

/* Copies that part between host pictures of one order. It must lie within both. */
void pixels_copy(const struct pixels *to, const struct pixels *from, struct rect part);
