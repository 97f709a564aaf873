#include "capture/pixel_format.h"

#include <string.h>

#include "base/bits.h"

static bool init_channel(struct channel *channel, uint32_t mask)
{
    if (!mask)
        return false;
    channel->shift = bits_lowest(mask) + max_int(bits_count(mask) - CHANNEL_MAX_BITS, 0);
    channel->mask = mask >> channel->shift;
    if (channel->mask >= COUNT_OF(channel->levels))
        return false;
    for (uint32_t value = 0; value <= channel->mask; value++)
        channel->levels[value] = (uint8_t)((value * 255 + channel->mask / 2) / channel->mask);
    return true;
}

bool pixel_format_init(struct pixel_format *format, int bits_per_pixel, bool big_endian,
                       const uint32_t *masks)
{
    *format = (struct pixel_format){
        .pixel_bytes = bits_per_pixel / 8, .big_endian = big_endian, .indexed = !masks};
    if (!masks)
        return bits_per_pixel == 8;
    for (int i = 0; i < 3; i++)
        if (!init_channel(&format->channels[i], masks[i]))
            return false;
    return bits_per_pixel % 8 == 0 && format->pixel_bytes >= 1 && format->pixel_bytes <= 4;
}

size_t pixel_format_row_bytes(const struct pixel_format *format, int width)
{
    return (size_t)divide_up(width * format->pixel_bytes, 4) * 4;
}

bool pixel_format_is_bgrx(const struct pixel_format *format)
{
    for (int i = 0; i < 3; i++)
        if (format->channels[i].mask != 0xff || format->channels[i].shift != 16 - 8 * i)
            return false;
    return format->pixel_bytes == 4 && !format->big_endian && !format->remapped;
}

static inline uint32_t level_of(const struct channel *channel, uint32_t value)
{
    return channel->levels[value >> channel->shift & channel->mask];
}

/* From right to left, so that a row can grow in place. */
static inline void convert_masked(const struct pixel_format *format, uint32_t *to,
                                  const uint8_t *from, int width, int pixel_bytes, bool big_endian)
{
    const struct channel *channels = format->channels;
    for (int x = width - 1; x >= 0; x--) {
        uint32_t value = 0;
        for (int i = 0; i < pixel_bytes; i++)
            value |= (uint32_t)from[x * pixel_bytes + i]
                     << 8 * (big_endian ? pixel_bytes - 1 - i : i);
        to[x] = level_of(&channels[0], value) << 16 | level_of(&channels[1], value) << 8 |
                level_of(&channels[2], value);
    }
}

void pixel_format_convert(const struct pixel_format *format, uint32_t *to, const uint8_t *from,
                          int width)
{
    if (pixel_format_is_bgrx(format)) {
        memmove(to, from, (size_t)width * 4);
    } else if (format->indexed) {
        for (int x = width - 1; x >= 0; x--)
            to[x] = format->palette[from[x]];
    } else if (format->pixel_bytes == 2 && !format->big_endian) { /* constants unroll the loop */
        convert_masked(format, to, from, width, 2, false);
    } else if (format->pixel_bytes == 4 && !format->big_endian) {
        convert_masked(format, to, from, width, 4, false);
    } else {
        convert_masked(format, to, from, width, format->pixel_bytes, format->big_endian);
    }
}
