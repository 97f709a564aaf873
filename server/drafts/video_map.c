#include "server/drafts/video_map.h"

#include <stdlib.h>

#define GENERATION_US US_PER_S
#define BYTES_PER_NOVEL_PIXEL 1.5

int video_map_init(struct video_map *map, int width, int height, struct error *err)
{
    *map = (struct video_map){.columns = tiles_across(width), .rows = tiles_across(height)};
    map->tiles = calloc((size_t)map->columns * (size_t)map->rows, sizeof *map->tiles);
    if (!map->tiles)
        return error_no_memory(err);
    map->count = map->columns * map->rows;
    for (int i = 0; i < map->count; i++)
        map->tiles[i].place = tile_rect(i, width, height);
    return 0;
}

void video_map_free(struct video_map *map)
{
    free(map->tiles);
    *map = (struct video_map){0};
}

bool video_map_any(const struct video_map *map, bool (*test)(const struct map_tile *))
{
    for (int i = 0; i < map->count; i++) {
        if (test(&map->tiles[i]))
            return true;
    }
    return false;
}

double tile_sharpening_bytes(const struct map_tile *tile)
{
    return tile_is_rough(tile) ? tile->cost.photograph_bytes
                               : BYTES_PER_NOVEL_PIXEL * tile->change.novel_pixels;
}

/* Empty past the picture's edge. */
static struct rect video_beside(const struct video_map *map, int index, int dx, int dy)
{
    int column = index % map->columns + dx, row = index / map->columns + dy;
    if (column < 0 || column >= map->columns || row < 0 || row >= map->rows)
        return (struct rect){0};
    const struct map_tile *tile = &map->tiles[row * map->columns + column];
    return rect_union(tile->seen[0], tile->seen[1]);
}

static bool touches_video(const struct video_map *map, int index)
{
    bool touches = false;
    for (int i = 0; i < 9; i++)
        touches |= !rect_is_empty(video_beside(map, index, i % 3 - 1, i / 3 - 1));
    return touches;
}

/* Text that follows a photograph through a tile would be stained with its colours. */
static bool rules_out_video(const struct map_tile *tile)
{
    return tile->fresh && (tile->streak == 0 || tile->change.is_text);
}

/* Returns the tiles that have video which has just changed, as one rectangle. */
static struct rect spread(struct video_map *map, int streak)
{
    struct rect playing = {0};
    for (bool grew = true; grew;) {
        grew = false;
        for (int i = 0; i < map->count; i++) {
            struct map_tile *tile = &map->tiles[i];
            bool begins = tile->change.is_video && tile->streak >= streak;
            bool is_video = tile->fresh
                                ? begins || touches_video(map, i)
                                : (tile->stale || tile_is_rough(tile)) && tile->change.is_video &&
                                      rect_contains(playing, tile->place);
            if (!is_video || rules_out_video(tile) || rect_is_empty(tile->change.box))
                continue;
            grew |= !rect_contains(tile->seen[0], tile->change.box) ||
                    !rect_contains(playing, tile->place);
            tile->seen[0] = rect_union(tile->seen[0], tile->change.box);
            playing = rect_union(playing, tile->place);
        }
    }
    return playing;
}

/* Between two stretches of video lies video. */
static struct rect joined_to_neighbours(const struct video_map *map, int index)
{
    struct rect box = video_beside(map, index, 0, 0), place = map->tiles[index].place;
    if (rect_is_empty(box))
        return box;
    if (!rect_is_empty(video_beside(map, index, -1, 0)))
        box = rect_union(box, (struct rect){place.x, box.y, 1, 1});
    if (!rect_is_empty(video_beside(map, index, 1, 0)))
        box = rect_union(box, (struct rect){place.x + place.width - 1, box.y, 1, 1});
    if (!rect_is_empty(video_beside(map, index, 0, -1)))
        box = rect_union(box, (struct rect){box.x, place.y, 1, 1});
    if (!rect_is_empty(video_beside(map, index, 0, 1)))
        box = rect_union(box, (struct rect){box.x, place.y + place.height - 1, 1, 1});
    return box;
}

/* Where a window lies over a video, the tiles along its two edges show where its corner is. */
static struct rect notch_of(const struct video_map *map, int index, struct rect box)
{
    for (int corner = 0; corner < 4; corner++) {
        int dx = corner % 2 ? 1 : -1, dy = corner / 2 ? 1 : -1;
        struct rect across = video_beside(map, index, dx, 0),
                    along = video_beside(map, index, 0, dy);
        if (rect_is_empty(across) || rect_is_empty(along) ||
            !rect_is_empty(video_beside(map, index, dx, dy)))
            continue;
        struct rect notch = {dx > 0 ? along.x + along.width : along.x - TILE_SIDE,
                             dy > 0 ? across.y + across.height : across.y - TILE_SIDE, TILE_SIDE,
                             TILE_SIDE};
        notch = rect_intersect(notch, box);
        if (!rect_is_empty(notch) && notch.width < box.width && notch.height < box.height)
            return notch;
    }
    return (struct rect){0};
}

static void grow_cover(struct map_tile *tile)
{
    struct patch grown = tile->wanted, *cover = &tile->cover;
    if (rect_is_empty(grown.box))
        return;
    if (tile_is_covered(tile)) {
        grown.box = rect_union(grown.box, cover->box);
        bool keeps_corner =
            rect_equal(grown.box, cover->box) && rect_equal(grown.box, tile->wanted.box) &&
            (rect_contains(cover->notch, grown.notch) || rect_contains(grown.notch, cover->notch));
        grown.notch = keeps_corner ? rect_intersect(grown.notch, cover->notch) : (struct rect){0};
    }
    tile->repaint |= !rect_equal(grown.box, cover->box) || !rect_equal(grown.notch, cover->notch);
    *cover = grown;
}

static void age(struct video_map *map, int64_t now_us)
{
    if (now_us < map->aged_us + GENERATION_US)
        return;
    map->aged_us = now_us;
    for (int i = 0; i < map->count; i++) {
        map->tiles[i].seen[1] = map->tiles[i].seen[0];
        map->tiles[i].seen[0] = (struct rect){0};
    }
}

void video_map_follow(struct video_map *map, int64_t now_us, int streak)
{
    age(map, now_us);
    for (struct map_tile *tile = map->tiles; tile < map->tiles + map->count; tile++) {
        if (rules_out_video(tile))
            tile->seen[0] = tile->seen[1] = (struct rect){0};
    }
    if (!rect_is_empty(spread(map, streak)))
        map->played_us = now_us;
    if (!video_is_playing(map, now_us))
        video_map_forget(map);
    for (int i = 0; i < map->count; i++) {
        struct map_tile *tile = &map->tiles[i];
        struct rect box = joined_to_neighbours(map, i);
        tile->wanted = (struct patch){box, notch_of(map, i, box)};
        if (tile_has_video(tile))
            tile->rough = (struct patch){0};
        grow_cover(tile);
    }
}

void video_map_forget(struct video_map *map)
{
    map->played_us = 0;
    for (int i = 0; i < map->count; i++) {
        struct map_tile *tile = &map->tiles[i];
        tile->seen[0] = tile->seen[1] = (struct rect){0};
        tile->wanted = (struct patch){0};
    }
}

struct patch patch_of(struct rect box, struct rect notch)
{
    bool is_corner = (notch.x == box.x) != (notch.x + notch.width == box.x + box.width) &&
                     (notch.y == box.y) != (notch.y + notch.height == box.y + box.height);
    return (struct patch){box, is_corner && !rect_is_empty(notch) ? notch : (struct rect){0}};
}

struct rect patch_row(const struct patch *patch, int y)
{
    struct rect row =
        rect_intersect(patch->box, (struct rect){patch->box.x, y, patch->box.width, 1});
    struct rect gap = rect_intersect(row, patch->notch);
    if (rect_is_empty(gap))
        return row;
    return (struct rect){gap.x == row.x ? gap.x + gap.width : row.x, y, row.width - gap.width, 1};
}

static int add_rect(struct bytes *rects, struct rect rect, struct error *err)
{
    struct rect *last = rects->size ? (struct rect *)(rects->data + rects->size) - 1 : NULL;
    if (!last || last->x + last->width != rect.x || last->y != rect.y ||
        last->height != rect.height)
        return bytes_append(rects, &rect, sizeof rect, err);
    last->width += rect.width;
    return 0;
}

int video_map_list_cover(const struct video_map *map, struct bytes *rects, struct error *err)
{
    int status = 0;
    rects->size = 0;
    for (int i = 0; i < map->count && status == 0; i++) {
        const struct patch *cover = &map->tiles[i].cover;
        for (int y = cover->box.y, end = y + cover->box.height; y < end && status == 0;) {
            struct rect rows = patch_row(cover, y);
            while (++y < end && patch_row(cover, y).width == rows.width)
                rows.height++;
            status = add_rect(rects, rows, err);
        }
    }
    return status;
}
