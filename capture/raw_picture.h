/* A picture as a display keeps it, in any format and perhaps turned, and its conversion to BGRX. */
#pragma once

#include "base/pixels.h"
#include "base/portable.h"

#define PALETTE_SIZE 256
#define CHANNEL_MAX_BITS 10

struct colour_channel {
    int shift;
    uint32_t mask; /* after the shift */
    uint8_t levels[1 << CHANNEL_MAX_BITS];
};

struct pixel_format {
    int pixel_bytes; /* 1 to 4 */
    bool big_endian;
    bool indexed;
    bool remapped;                     /* a colormap has replaced the even levels */
    struct colour_channel channels[3]; /* red, green and blue, unless it is indexed */
    uint32_t palette[PALETTE_SIZE];    /* 0x00RRGGBB, if it is */
};

/* `masks` are those of red, green and blue, or NULL for a palette. False if it cannot be read. */
bool pixel_format_init(struct pixel_format *format, int bits_per_pixel, bool big_endian,
                       const uint32_t *masks);

/* X pads its rows to 4 bytes. */
size_t pixel_format_row_bytes(const struct pixel_format *format, int width);

/* `to` may overlap `from`, if it does not lie before it. */
void pixel_format_convert(const struct pixel_format *format, uint32_t *to, const uint8_t *from,
                          int width);

bool pixel_format_is_bgrx(const struct pixel_format *format);

struct raw_picture {
    const uint8_t *data;
    int width, height;
    ptrdiff_t pitch_bytes;
    const struct pixel_format *format;
    /* What was done to the upright picture, as Wayland numbers it: 4 mirrors it, and then 1 to 3
     * are quarter turns counterclockwise. */
    int transform;
};

/* Where a part of it lies once it is upright. */
struct rect raw_picture_upright(const struct raw_picture *raw, struct rect part);

/* Draws what `to` has of `part`, which is upright, with the picture's corner at x,y. */
void raw_picture_draw(const struct raw_picture *raw, struct rect part, const struct pixels *to,
                      int x, int y);
