#include "capture/x11/fetch.h"

#include <stdlib.h>

#include "capture/x11/bands.h"

#define ALL_PLANES UINT32_MAX /* any other mask takes the server's slow path */

static unsigned request(const struct staging *staging, xcb_drawable_t drawable, struct rect part,
                        uint32_t offset)
{
    xcb_connection_t *xcb = staging->link->xcb;
    int16_t x = (int16_t)part.x, y = (int16_t)part.y;
    if (staging->method == STAGING_GET_IMAGE)
        return xcb_get_image(xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, drawable, x, y, part.width,
                             part.height, ALL_PLANES)
            .sequence;
    return xcb_shm_get_image(xcb, drawable, x, y, part.width, part.height, ALL_PLANES,
                             XCB_IMAGE_FORMAT_Z_PIXMAP, staging->segment, offset)
        .sequence;
}

/* From the bottom up, because `packed` may lie at the start of the band's own rows. */
static void unpack(const struct pixel_format *format, const uint8_t *packed,
                   const struct pixels *to)
{
    size_t row_bytes = pixel_format_row_bytes(format, to->width);
    if (packed == to->data && row_bytes == (size_t)to->pitch_bytes && pixel_format_is_bgrx(format))
        return;
    for (int y = to->height - 1; y >= 0; y--)
        pixel_format_convert(format, pixels_row(to, y), packed + (size_t)y * row_bytes, to->width);
}

static bool collect(const struct staging *staging, unsigned sequence, struct rect band,
                    const struct pixel_format *format, struct frame *frame)
{
    void *reply = link_reply(staging->link, sequence);
    if (!reply)
        return false;
    bool shared = staging->method != STAGING_GET_IMAGE;
    size_t size = shared ? ((xcb_shm_get_image_reply_t *)reply)->size
                         : (size_t)xcb_get_image_data_length(reply);
    bool whole = size == pixel_format_row_bytes(format, band.width) * (size_t)band.height;
    if (whole) {
        struct pixels to = pixels_crop(&frame->pixels, band);
        unpack(format,
               shared ? (uint8_t *)pixels_row(&frame->pixels, band.y) : xcb_get_image_data(reply),
               &to);
        frame->grabbed_bytes += size;
    }
    free(reply);
    return whole;
}

bool fetch_tiles(const struct staging *staging, xcb_drawable_t drawable, struct rect area,
                 const struct pixel_format *format, const struct tile_set *tiles,
                 struct frame *frame)
{
    frame->pixels = (struct pixels){.data = staging->memory,
                                    .pitch_bytes = (ptrdiff_t)area.width * 4,
                                    .width = area.width,
                                    .height = area.height};

    /* Short replies keep a slow network from looking like a frozen server. */
    int max_height = staging->method == STAGING_GET_IMAGE ? TILE_SIDE : area.height;
    struct rect bands[MAX_BANDS];
    unsigned sequences[MAX_BANDS];
    int count = bands_plan(tiles, max_height, bands);
    for (int i = 0; i < count; i++)
        sequences[i] = request(staging, drawable, rect_moved(bands[i], area.x, area.y),
                               (uint32_t)(bands[i].y * frame->pixels.pitch_bytes));
    bool fetched = true;
    for (int i = 0; i < count; i++)
        fetched &= collect(staging, sequences[i], bands[i], format, frame);
    return fetched;
}
