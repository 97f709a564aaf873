#include "server/scene/pointer_notice.h"

#include <png.h>
#include <stdlib.h>

#include "base/clock.h"
#include "capture/cursor.h"
#include "server/api/json_text.h"

/* An animated pointer has dozens of shapes a second, which would crowd out a slow link's pictures.
 * Shapes that a hand brings about come in bursts, and pass at once. */
#define BYTES_PER_S 4000
#define BURST_US (4 * US_PER_S)

/* Themes pad their images, and browsers refuse a large pointer near the edge of a window. */
static struct rect visible_part(const struct cursor *cursor)
{
    struct rect part = {0};
    for (int y = 0; y < cursor->place.height; y++) {
        for (int x = 0; x < cursor->place.width; x++) {
            if (cursor->argb[y * cursor->place.width + x] >> 24)
                part = rect_union(part, (struct rect){x, y, 1, 1});
        }
    }
    return part;
}

static void unpremultiply(uint8_t rgba[4], uint32_t argb)
{
    int alpha = (int)(argb >> 24);
    for (int i = 0; i < 3; i++) {
        int value = (int)(argb >> (16 - 8 * i) & 0xff);
        rgba[i] = alpha ? min_int((255 * value + alpha / 2) / alpha, 255) : 0;
    }
    rgba[3] = alpha;
}

/* In base64. NULL if memory runs out. */
static json_t *png_of(const struct cursor *cursor, struct rect part)
{
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = part.width,
                       .height = part.height,
                       .format = PNG_FORMAT_RGBA};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
    uint8_t *rgba = malloc((size_t)4 * part.width * part.height), *file = malloc(size), *at = rgba;
    for (int y = part.y; rgba && y < part.y + part.height; y++) {
        for (int x = part.x; x < part.x + part.width; x++, at += 4)
            unpremultiply(at, cursor->argb[y * cursor->place.width + x]);
    }
    bool is_written =
        rgba && file && png_image_write_to_memory(&image, file, &size, false, rgba, 0, NULL);
    json_t *json = is_written ? json_of_base64(file, size) : NULL;
    free(rgba);
    free(file);
    return json;
}

static json_t *describe(const struct cursor *cursor, uint64_t shape)
{
    if (shape == 0)
        return json_pack("{ss ss}", "type", "cursor", "shape", "unknown");
    struct rect part = visible_part(cursor);
    if (rect_is_empty(part))
        return json_pack("{ss ss}", "type", "cursor", "shape", "hidden");
    return json_pack("{ss ss so si si}", "type", "cursor", "shape", "image", "png",
                     png_of(cursor, part), "x", cursor->hotspot_x - part.x, "y",
                     cursor->hotspot_y - part.y);
}

void pointer_notice_update(struct pointer_notice *notice, const struct cursor *cursor,
                           struct notices *notices, struct scheduler *scheduler)
{
    /* A browser's own arrow is better than our stand-in. */
    bool is_known = cursor->argb != cursor_arrow().argb && cursor->place.width <= CURSOR_MAX_SIDE &&
                    cursor->place.height <= CURSOR_MAX_SIDE;
    uint64_t shape = is_known ? cursor->shape : 0;
    if ((notice->is_posted && shape == notice->shape) ||
        !scheduler_is_due(scheduler, notice->paid_us - BURST_US))
        return;
    json_t *message = describe(cursor, shape);
    int64_t bytes = (int64_t)json_string_length(json_object_get(message, "png"));
    int64_t cost_us = earlier_us(bytes * US_PER_S / BYTES_PER_S, BURST_US / 4);
    *notice = (struct pointer_notice){true, shape,
                                      later_us(notice->paid_us, scheduler->now_us) + cost_us};
    notices_post(notices, NOTICE_CURSOR, message);
}
