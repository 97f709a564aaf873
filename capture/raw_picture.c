#include "capture/raw_picture.h"

#include <string.h>

#include "base/bits.h"

static bool init_channel(struct colour_channel *channel, uint32_t mask)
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

static inline uint32_t level_of(const struct colour_channel *channel, uint32_t value)
{
    return channel->levels[value >> channel->shift & channel->mask];
}

/* From right to left, so that a row can grow in place. */
static inline void convert_masked(const struct pixel_format *format, uint32_t *to,
                                  const uint8_t *from, int width, int pixel_bytes, bool big_endian)
{
    const struct colour_channel *channels = format->channels;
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

#define STRIP_PIXELS 64 /* so that the rows of a turned picture stay in the cache */

struct rect raw_picture_upright(const struct raw_picture *raw, struct rect part)
{
    int width = raw->width, height = raw->height;
    for (int turn = 0; turn < raw->transform % 4; turn++) {
        part = (struct rect){height - part.y - part.height, part.x, part.height, part.width};
        int turned = height;
        height = width;
        width = turned;
    }
    if (raw->transform >= 4)
        part.x = width - part.x - part.width;
    return part;
}

/* From the start of the data to an upright pixel. */
static ptrdiff_t offset_of(const struct raw_picture *raw, int x, int y)
{
    int last_x = raw->width - 1, last_y = raw->height - 1, turns = raw->transform % 4;
    if (raw->transform >= 4)
        x = (turns % 2 ? last_y : last_x) - x;
    const int places[4][2] = {{x, y}, {y, last_y - x}, {last_x - x, last_y - y}, {last_x - y, x}};
    return places[turns][1] * raw->pitch_bytes +
           (ptrdiff_t)places[turns][0] * raw->format->pixel_bytes;
}

void raw_picture_draw(const struct raw_picture *raw, struct rect part, const struct pixels *to,
                      int x, int y)
{
    part = rect_intersect(part, rect_moved(pixels_bounds(to), -x, -y));
    ptrdiff_t size = raw->format->pixel_bytes, step = offset_of(raw, 1, 0) - offset_of(raw, 0, 0);
    int strip = step == size ? part.width : STRIP_PIXELS;
    for (int left = part.x; left < part.x + part.width; left += strip) {
        int width = min_int(strip, part.x + part.width - left);
        for (int row = part.y; row < part.y + part.height; row++) {
            const uint8_t *from = raw->data + offset_of(raw, left, row);
            uint8_t gathered[STRIP_PIXELS * 4];
            for (int i = 0; step != size && i < width; i++) {
                if (size == 4) /* a constant size is one move */
                    memcpy(gathered + i * size, from + i * step, 4);
                else
                    memcpy(gathered + i * size, from + i * step, (size_t)size);
            }
            pixel_format_convert(raw->format, pixels_row(to, y + row) + x + left,
                                 step == size ? from : gathered, width);
        }
    }
}
