#include "capture/x11/fetch.h"

#include <stdlib.h>
#include <string.h>

#include "capture/x11/bands.h"

#define HANDED_PIXELS (1 << 20) /* in a band: enough for the threads of an engine */
#define ALL_PLANES UINT32_MAX   /* any other mask takes the server's slow path */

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

static struct pixels staged(const struct fetching *fetching)
{
    struct rect area = fetching->area;
    return (struct pixels){fetching->staging->memory, (ptrdiff_t)area.width * 4, area.width,
                           area.height};
}

/* Meanwhile the server copies the bands after it. */
static bool hand_over(const struct fetching *fetching, struct rect band, const struct frame *frame)
{
    struct tile_set *handed = fetching->handed;
    size_t first = (size_t)(band.y / TILE_SIDE) * (size_t)handed->columns;
    tile_set_fill(handed, false);
    memcpy(handed->marks + first, fetching->tiles->marks + first,
           (size_t)tiles_across(band.height) * (size_t)handed->columns);
    return fetching->taker->take(fetching->taker->context, &frame->pixels, handed);
}

bool fetch_tiles(const struct fetching *fetching, struct frame *frame)
{
    const struct staging *staging = fetching->staging;
    struct rect area = fetching->area, bands[MAX_BANDS];
    frame->pixels = staged(fetching);
    bool hands = fetching->taker &&
                 tile_set_marked(fetching->tiles, 0) * TILE_SIDE * TILE_SIDE > HANDED_PIXELS;
    /* Short replies keep a slow network from looking like a frozen server. */
    int max_height = staging->method == STAGING_GET_IMAGE ? TILE_SIDE
                     : hands ? max_int(HANDED_PIXELS / area.width, TILE_SIDE)
                             : area.height;
    unsigned sequences[MAX_BANDS];
    int count = bands_plan(fetching->tiles, max_height, bands), handed_rows = 0;
    for (int i = 0; i < count; i++)
        sequences[i] = request(staging, fetching->drawable, rect_moved(bands[i], area.x, area.y),
                               (uint32_t)(bands[i].y * frame->pixels.pitch_bytes));
    bool fetched = true;
    for (int i = 0; i < count; i++) {
        fetched &= collect(staging, sequences[i], bands[i], fetching->format, frame);
        hands = hands && fetched && i + 1 < count && hand_over(fetching, bands[i], frame);
        handed_rows = hands ? bands[i].y + bands[i].height : handed_rows;
    }
    if (fetching->taker) {
        tile_set_fill(fetching->handed, false);
        tile_set_mark(fetching->handed, (struct rect){0, 0, area.width, handed_rows});
    }
    return fetched;
}

bool fetch_from_file(const struct fetching *fetching, const struct pixels *file,
                     struct frame *frame)
{
    const struct pixel_format *format = fetching->format;
    bool stays = pixel_format_is_bgrx(format);
    frame->pixels = stays ? pixels_crop(file, fetching->area) : staged(fetching);
    for (int row = 0; row < fetching->tiles->rows; row++) {
        struct rect part = tile_set_row_bounds(fetching->tiles, row);
        struct rect from = rect_moved(part, fetching->area.x, fetching->area.y);
        frame->grabbed_bytes +=
            (size_t)part.width * (size_t)part.height * (size_t)format->pixel_bytes;
        for (int y = 0; !stays && y < part.height; y++)
            pixel_format_convert(format, pixels_row(&frame->pixels, part.y + y) + part.x,
                                 (uint8_t *)pixels_row(file, from.y + y) +
                                     (ptrdiff_t)from.x * format->pixel_bytes,
                                 part.width);
    }
    return true;
}
