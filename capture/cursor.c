#include "capture/cursor.h"

#include "base/clock.h"

#define WIDTH 11
#define HEIGHT 17
#define o 0xffffffff
#define X 0xff000000

struct cursor cursor_arrow(void)
{
    static const uint32_t argb[HEIGHT][WIDTH] = {
        {o},
        {o, o},
        {o, X, o},
        {o, X, X, o},
        {o, X, X, X, o},
        {o, X, X, X, X, o},
        {o, X, X, X, X, X, o},
        {o, X, X, X, X, X, X, o},
        {o, X, X, X, X, X, X, X, o},
        {o, X, X, X, X, X, X, X, X, o},
        {o, X, X, X, X, X, o, o, o, o, o},
        {o, X, X, o, X, X, o},
        {o, X, o, 0, o, X, X, o},
        {o, o, 0, 0, o, X, X, o},
        {o, 0, 0, 0, 0, o, X, X, o},
        {0, 0, 0, 0, 0, o, X, X, o},
        {0, 0, 0, 0, 0, 0, o, o},
    };
    return (struct cursor){(const uint32_t *)argb, {0, 0, WIDTH, HEIGHT}, .shape = 1};
}

void cursor_image_set(struct cursor_image *image, struct raw_picture raw, bool red_first)
{
    struct rect size = raw_picture_upright(&raw, (struct rect){0, 0, raw.width, raw.height});
    size_t count = (size_t)size.width * (size_t)size.height;
    image->cursor = cursor_hidden();
    if (rect_is_empty(size) || max_int(size.width, size.height) > CURSOR_MAX_SIDE ||
        bytes_reserve(&image->argb, 4 * count, &(struct error){0}) < 0)
        return;
    struct pixel_format as_it_is;
    pixel_format_init(&as_it_is, 32, false, (const uint32_t[]){0xff0000, 0xff00, 0xff});
    raw.format = &as_it_is;
    struct pixels pixels = {.data = image->argb.data,
                            .pitch_bytes = (ptrdiff_t)4 * size.width,
                            .width = size.width,
                            .height = size.height};
    raw_picture_draw(&raw, size, &pixels, 0, 0);
    uint32_t *argb = pixels_row(&pixels, 0);
    for (size_t i = 0; red_first && i < count; i++)
        argb[i] = (argb[i] & 0xff00ff00) | (argb[i] >> 16 & 0xff) | (argb[i] & 0xff) << 16;
    image->cursor = (struct cursor){argb, size, clock_next_serial()};
}

/* A person may have moved the pointer since, so the arrow does not stay. */
#define SHOWN_US (10 * US_PER_S)

void last_move_note(struct last_move *move, int x, int y)
{
    move->place = (uint32_t)x << 16 | (uint32_t)y;
    move->time_us = clock_now_us();
}

void last_move_cursor(const struct last_move *move, struct rect area, struct cursor *out)
{
    int64_t time_us = move->time_us;
    uint32_t place = move->place;
    int x = (int)(place >> 16), y = (int)(place & 0xffff);
    if (!time_us || clock_now_us() > time_us + SHOWN_US ||
        !rect_contains(area, (struct rect){x, y, 1, 1}))
        return;
    *out = cursor_arrow();
    out->place = rect_moved(out->place, x - area.x, y - area.y);
}
