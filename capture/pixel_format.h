/* How a display stores its pixels, and their conversion to BGRX. */
#pragma once

#include "base/portable.h"

#define PALETTE_SIZE 256
#define CHANNEL_MAX_BITS 10

struct channel {
    int shift;
    uint32_t mask; /* after the shift */
    uint8_t levels[1 << CHANNEL_MAX_BITS];
};

struct pixel_format {
    int pixel_bytes; /* 1 to 4 */
    bool big_endian;
    bool indexed;
    bool remapped;                  /* a colormap has replaced the even levels */
    struct channel channels[3];     /* red, green and blue, unless it is indexed */
    uint32_t palette[PALETTE_SIZE]; /* 0x00RRGGBB, if it is */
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
