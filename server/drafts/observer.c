#include "server/drafts/observer.h"

#include <stdlib.h>
#include <string.h>

#include "codec/cpu/cpu_engine.h"

#define STEPS_PER_MEASUREMENT 8
#define GENTLE_MEAN 40
#define RUNNING_US (500 * US_PER_MS)

/* Whether a tile has moved is judged by short stretches of a few of its rows. */
#define STRETCH_PIXELS 16
#define STRETCH_ROW_STEP 11

static int allocate_padded(struct pixels *padded, struct pixels *picture, int width, int height,
                           struct error *err)
{
    int status = pixels_allocate_unchecked(padded, MARGIN_PIXELS + tiles_across(width) * TILE_SIDE,
                                           2 + tiles_across(height) * TILE_SIDE, err);
    if (status == 0)
        *picture = pixels_crop(padded, (struct rect){MARGIN_PIXELS, 1, width, height});
    return status;
}

int observer_open(struct observer *observer, int width, int height, struct error *err)
{
    int status;
    if ((status = tile_set_resize(&observer->taken, width, height, err)) < 0 ||
        (status = allocate_padded(&observer->padded[0], &observer->screen, width, height, err)) <
            0 ||
        (status = allocate_padded(&observer->padded[1], &observer->before, width, height, err)) < 0)
        return status;
    observer->search.anchors = calloc(motion_table_slots(observer->taken.count), sizeof(uint64_t));
    return observer->search.anchors ? 0 : error_no_memory(err);
}

void observer_release(struct observer *observer)
{
    pixels_free(&observer->padded[0]);
    pixels_free(&observer->padded[1]);
    tile_set_free(&observer->taken);
    free(observer->search.anchors);
    memset(observer, 0, sizeof *observer);
}

int observer_take(struct observer *observer, struct view *view, const struct tile_set *changed,
                  bool all, struct error *err)
{
    struct engine *engine = view->surface->engine;
    int status = 0;
    for (int row = 0; row < changed->rows && status == 0; row++) {
        struct rect part =
            all ? rect_intersect(pixels_bounds(&view->picture),
                                 (struct rect){0, row * TILE_SIDE, changed->width, TILE_SIDE})
                : tile_set_row_bounds(changed, row);
        struct pixels from = pixels_crop(&view->picture, part),
                      to = pixels_crop(&observer->screen, part);
        if (!rect_is_empty(part))
            status = engine->ops->read(engine, &from, &to, err);
    }
    for (int i = 0; i < changed->count && status == 0; i++)
        observer->taken.marks[i] |= changed->marks[i];
    return status;
}

static bool top_row_changed_gently(const struct observer *observer, struct rect place)
{
    const uint8_t *now = (const uint8_t *)(pixels_row(&observer->screen, place.y) + place.x),
                  *before = (const uint8_t *)(pixels_row(&observer->before, place.y) + place.x);
    int distance = 0;
    for (int i = 0; i < 4 * TILE_SIDE; i++)
        distance += abs(now[i] - before[i]);
    return distance > 0 && distance < 3 * GENTLE_MEAN * place.width;
}

/* Amid video, a tile is taken to be what it was, and is measured only now and then. */
static struct tile_change change_of(const struct observer *observer, const struct map_tile *tile,
                                    int index)
{
    if (!observer->taken.marks[index])
        return (struct tile_change){0};
    bool is_known = tile->last_change.is_video && rect_equal(tile->wanted.box, tile->place) &&
                    (observer->steps + (unsigned)index) % STEPS_PER_MEASUREMENT != 0;
    if (is_known && top_row_changed_gently(observer, tile->place))
        return tile->last_change;
    return tile_change_measure(&observer->screen, &observer->before, tile->place.x, tile->place.y);
}

static bool is_same_stretch(const uint32_t *a, const uint32_t *b)
{
    return memcmp(a, b, STRETCH_PIXELS * sizeof *a) == 0;
}

/* Whether the vector explains most of the tile's change. */
static bool has_moved(const struct observer *observer, struct rect place,
                      struct motion_vector vector)
{
    const struct pixels *before = &observer->before;
    int votes = 0;
    for (int y = place.y + 1; y < place.y + place.height; y += STRETCH_ROW_STEP) {
        for (int x = place.x; x + STRETCH_PIXELS <= place.x + place.width; x += STRETCH_PIXELS) {
            const uint32_t *now = pixels_row(&observer->screen, y) + x;
            struct rect source = {x + vector.dx, y + vector.dy, STRETCH_PIXELS, 1};
            if (is_same_stretch(now, now - 1) || is_same_stretch(now, pixels_row(before, y) + x))
                continue;
            bool matches = rect_contains(pixels_bounds(before), source) &&
                           is_same_stretch(now, pixels_row(before, source.y) + source.x);
            votes += matches ? 1 : -1;
        }
    }
    return votes > 0;
}

/* A scroll or a drag changes the tiles that it moves, and those that it uncovers. */
static void end_streaks_of_moved(struct observer *observer, struct engine *cpu,
                                 struct video_map *map)
{
    struct tile_set *tiles = &observer->taken;
    observer->search.kernels = &cpu_engine_of(cpu)->kernels;
    struct motion_vectors vectors =
        motion_search_run(&observer->search, &observer->screen, &observer->before, tiles);
    tile_set_fill(tiles, false);
    for (const struct motion_vector *vector = vectors.list; vector < vectors.list + vectors.count;
         vector++) {
        struct rect moved = {0};
        for (const struct map_tile *tile = map->tiles; tile < map->tiles + map->count; tile++) {
            if (tile->fresh && !rect_contains(moved, tile->place) &&
                has_moved(observer, tile->place, *vector))
                moved = rect_union(moved, tile->place);
        }
        if (rect_is_empty(moved))
            continue;
        tile_set_mark(tiles, moved);
        tile_set_mark(tiles, rect_moved(moved, vector->dx, vector->dy));
    }
    for (int i = 0; i < map->count; i++) {
        if (tiles->marks[i] && map->tiles[i].fresh)
            map->tiles[i].streak = 0;
    }
}

static void note_change(struct map_tile *tile, struct tile_change change,
                        const struct draft_step *step)
{
    bool is_running = step->now_us < tile->changed_us + RUNNING_US ||
                      (tile->fresh && step_has_skipped_frames(step));
    bool is_alike = change.is_video == tile->last_change.is_video;
    tile->streak = is_running && is_alike ? min_int(tile->streak + 1, VIDEO_STREAK) : 1;
    tile->last_change = change;
    change.novel_pixels =
        min_int(change.novel_pixels + tile->change.novel_pixels, TILE_SIDE * TILE_SIDE);
    tile->change = change;
    tile->changed_us = step->now_us;
    tile->repaint = true;
    tile->blank = false;
    tile->cost = (struct tile_cost){0};
    tile->rough = (struct patch){0};
}

/* By whole rows, since the short ones of a tile would each wait for memory. */
static void keep_fresh(struct observer *observer, const struct video_map *map)
{
    struct tile_set *tiles = &observer->taken;
    for (int i = 0; i < map->count; i++)
        tiles->marks[i] = map->tiles[i].fresh;
    for (int row = 0; row < tiles->rows; row++)
        pixels_copy(&observer->before, &observer->screen, tile_set_row_bounds(tiles, row));
    tile_set_fill(tiles, false);
}

int observer_step(struct observer *observer, struct engine *cpu, const struct draft_step *step,
                  struct video_map *map)
{
    int novel_pixels = 0;
    for (int i = 0; i < map->count; i++) {
        struct tile_change change = change_of(observer, &map->tiles[i], i);
        if (change.changed)
            note_change(&map->tiles[i], change, step);
        map->tiles[i].fresh = change.changed;
        /* A search for motion within a video would be in vain. */
        observer->taken.marks[i] = change.changed && !tile_has_video(&map->tiles[i]);
        novel_pixels += change.novel_pixels;
    }
    end_streaks_of_moved(observer, cpu, map);
    keep_fresh(observer, map);
    observer->steps++;
    return novel_pixels;
}
