#include "capture/sprite.h"

#include "base/clock.h"

void sprite_take(struct sprite *sprite, struct raw_picture raw, bool red_first)
{
    struct rect size = raw_picture_upright(&raw, (struct rect){0, 0, raw.width, raw.height});
    size_t count = (size_t)size.width * (size_t)size.height;
    sprite->cursor = (struct cursor){0};
    if (rect_is_empty(size) || max_int(size.width, size.height) > SPRITE_MAX_SIDE ||
        bytes_reserve(&sprite->argb, 4 * count, &(struct error){0}) < 0)
        return;
    struct pixel_format as_it_is;
    pixel_format_init(&as_it_is, 32, false, (const uint32_t[]){0xff0000, 0xff00, 0xff});
    raw.format = &as_it_is;
    struct pixels pixels = {.data = sprite->argb.data,
                            .pitch_bytes = (ptrdiff_t)4 * size.width,
                            .width = size.width,
                            .height = size.height};
    raw_picture_draw(&raw, size, &pixels, 0, 0);
    uint32_t *argb = pixels_row(&pixels, 0);
    for (size_t i = 0; red_first && i < count; i++)
        argb[i] = (argb[i] & 0xff00ff00) | (argb[i] >> 16 & 0xff) | (argb[i] & 0xff) << 16;
    sprite->cursor = (struct cursor){argb, size, clock_next_serial()};
}
