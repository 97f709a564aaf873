#include "capture/screen_image.h"

#include <string.h>

#include "base/clock.h"

static bool has_monitors(const struct screen_image *image, const struct logical_monitor *monitors,
                         int count)
{
    bool same = image->count == count;
    for (int i = 0; same && i < count; i++)
        same = rect_equal(image->monitors[i].place, monitors[i].physical.place) &&
               strcmp(image->monitors[i].name, monitors[i].physical.name) == 0;
    return same;
}

int screen_image_arrange(struct screen_image *image, struct logical_monitor *monitors, int count,
                         const struct confinement *confinement, struct error *err)
{
    struct rect area = monitors_lay_out(monitors, count);
    bool same = has_monitors(image, monitors, count);
    if (!same)
        screen_image_free(image);
    for (int i = 0; i < count; i++) {
        image->monitors[i] = monitors[i].physical;
        image->scales[i] = monitor_scale(&monitors[i]);
    }
    image->count = count;
    image->monitors[0].primary = true;
    if (same)
        return 0;
    int status = confinement->monitor
                     ? monitors_find_place(image->monitors, count, confinement->monitor, &area, err)
                     : 0;
    if (status < 0 || (status = confinement_crop(&area, confinement->crop, err)) < 0 ||
        (status = pixels_allocate(&image->canvas, area.width, area.height, err)) < 0 ||
        (status = tile_set_resize(&image->damage, area.width, area.height, err)) < 0) {
        screen_image_free(image);
        return status;
    }
    image->area = area;
    tile_set_fill(&image->damage, true);
    return 1;
}

void screen_image_free(struct screen_image *image)
{
    pixels_free(&image->canvas);
    tile_set_free(&image->damage);
    *image = (struct screen_image){0};
}

static void clear_reported_damage(struct screen_image *image)
{
    if (image->damage_is_reported)
        tile_set_fill(&image->damage, false);
    image->damage_is_reported = false;
}

void screen_image_paint(struct screen_image *image, int monitor, const struct raw_picture *raw,
                        struct rect part)
{
    struct rect place = rect_moved(image->monitors[monitor].place, -image->area.x, -image->area.y);
    struct rect own = {0, 0, place.width, place.height};
    if (raw) {
        part = rect_intersect(part, (struct rect){0, 0, raw->width, raw->height});
        own = rect_intersect(own, raw_picture_upright(raw, part));
        raw_picture_draw(raw, own, &image->canvas, place.x, place.y);
    }
    place = rect_intersect(rect_moved(own, place.x, place.y), pixels_bounds(&image->canvas));
    for (int y = place.y; !raw && y < place.y + place.height; y++)
        memset(pixels_row(&image->canvas, y) + place.x, 0, (size_t)place.width * 4);
    clear_reported_damage(image);
    tile_set_mark(&image->damage, place);
}

struct cursor screen_image_place_cursor(const struct screen_image *image, int monitor,
                                        struct cursor cursor)
{
    struct rect place = image->monitors[monitor].place;
    cursor.place = rect_moved(cursor.place, place.x - image->area.x, place.y - image->area.y);
    return cursor;
}

int screen_image_grab(struct screen_image *image, bool whole, struct frame *out)
{
    clear_reported_damage(image);
    image->damage_is_reported = true;
    int tiles = tile_set_marked(whole ? NULL : &image->damage, image->damage.count);
    *out = (struct frame){.pixels = image->canvas,
                          .damage = tiles == image->damage.count ? NULL : &image->damage,
                          .time_us = clock_now_us(),
                          .place = pixels_bounds(&image->canvas),
                          .grabbed_bytes = (size_t)tiles * TILE_SIDE * TILE_SIDE * 4};
    return tiles > 0;
}
