#include "capture/raw_picture.h"

#include <string.h>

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
