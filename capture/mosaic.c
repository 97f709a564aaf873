#include "capture/mosaic.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "capture/area.h"

static bool has_panes(const struct mosaic *mosaic, const struct pane *panes, int count)
{
    bool same = mosaic->count == count;
    for (int i = 0; same && i < count; i++)
        same = rect_equal(mosaic->panes[i].monitor.place, panes[i].monitor.place) &&
               strcmp(mosaic->panes[i].monitor.name, panes[i].monitor.name) == 0;
    return same;
}

int mosaic_arrange(struct mosaic *mosaic, struct pane *panes, int count,
                   const struct confinement *confinement, struct error *err)
{
    struct rect area = panes_lay_out(panes, count);
    bool same = has_panes(mosaic, panes, count);
    if (!same)
        mosaic_free(mosaic);
    memcpy(mosaic->panes, panes, (size_t)count * sizeof *panes);
    mosaic->count = count;
    mosaic->panes[0].monitor.primary = true;
    if (same)
        return 0;
    int status =
        confinement->monitor ? mosaic_find_monitor(mosaic, confinement->monitor, &area, err) : 0;
    if (status < 0 || (status = area_crop(&area, confinement->crop, err)) < 0 ||
        (status = pixels_allocate(&mosaic->canvas, area.width, area.height, err)) < 0 ||
        (status = tile_set_resize(&mosaic->damage, area.width, area.height, err)) < 0) {
        mosaic_free(mosaic);
        return status;
    }
    mosaic->area = area;
    tile_set_fill(&mosaic->damage, true);
    return 1;
}

void mosaic_free(struct mosaic *mosaic)
{
    pixels_free(&mosaic->canvas);
    tile_set_free(&mosaic->damage);
    *mosaic = (struct mosaic){0};
}

static void forget_told_damage(struct mosaic *mosaic)
{
    if (mosaic->damage_is_told)
        tile_set_fill(&mosaic->damage, false);
    mosaic->damage_is_told = false;
}

void mosaic_paint(struct mosaic *mosaic, int pane, const struct raw_picture *raw, struct rect part)
{
    struct rect place =
        rect_moved(mosaic->panes[pane].monitor.place, -mosaic->area.x, -mosaic->area.y);
    struct rect own = {0, 0, place.width, place.height};
    if (raw) {
        part = rect_intersect(part, (struct rect){0, 0, raw->width, raw->height});
        own = rect_intersect(own, raw_picture_upright(raw, part));
        raw_picture_draw(raw, own, &mosaic->canvas, place.x, place.y);
    }
    place = rect_intersect(rect_moved(own, place.x, place.y), pixels_bounds(&mosaic->canvas));
    for (int y = place.y; !raw && y < place.y + place.height; y++)
        memset(pixels_row(&mosaic->canvas, y) + place.x, 0, (size_t)place.width * 4);
    forget_told_damage(mosaic);
    tile_set_mark(&mosaic->damage, place);
}

struct cursor mosaic_place_cursor(const struct mosaic *mosaic, int pane, struct cursor cursor)
{
    struct rect place = mosaic->panes[pane].monitor.place;
    cursor.place = rect_moved(cursor.place, place.x - mosaic->area.x, place.y - mosaic->area.y);
    return cursor;
}

int mosaic_grab(struct mosaic *mosaic, bool whole, struct frame *out)
{
    forget_told_damage(mosaic);
    mosaic->damage_is_told = true;
    int tiles = tile_set_marked(whole ? NULL : &mosaic->damage, mosaic->damage.count);
    *out = (struct frame){.pixels = mosaic->canvas,
                          .damage = tiles == mosaic->damage.count ? NULL : &mosaic->damage,
                          .time_us = clock_now_us(),
                          .place = pixels_bounds(&mosaic->canvas),
                          .grabbed_bytes = (size_t)tiles * TILE_SIDE * TILE_SIDE * 4};
    return tiles > 0;
}

static void list_monitors(const struct mosaic *mosaic, struct monitor out[PANES_MAX])
{
    for (int i = 0; i < mosaic->count; i++)
        out[i] = mosaic->panes[i].monitor;
}

int mosaic_find_monitor(const struct mosaic *mosaic, const char *name, struct rect *out,
                        struct error *err)
{
    struct monitor monitors[PANES_MAX];
    list_monitors(mosaic, monitors);
    return area_of_monitor(monitors, mosaic->count, name, out, err);
}

struct monitor mosaic_monitor(const struct mosaic *mosaic, const char *name)
{
    struct monitor monitors[PANES_MAX];
    list_monitors(mosaic, monitors);
    return *area_find_monitor(monitors, mosaic->count, name);
}

int mosaic_describe(const struct mosaic *mosaic, struct screen_layout *layout, struct error *err)
{
    if (!(layout->monitors = calloc(PANES_MAX, sizeof *layout->monitors)))
        return error_no_memory(err);
    for (int i = 0; i < mosaic->count; i++) {
        struct monitor monitor = mosaic->panes[i].monitor;
        monitor.place = rect_moved(rect_intersect(monitor.place, mosaic->area), -mosaic->area.x,
                                   -mosaic->area.y);
        if (!rect_is_empty(monitor.place))
            layout->monitors[layout->monitor_count++] = monitor;
    }
    return 0;
}
