#include "lib/frame_cache.h"

#include <stdlib.h>
#include <string.h>

#define CAPACITY_PICTURES 2
#define CAPACITY_MIN_PIXELS (1 << 20)

/* A part of one row of tiles, as it was at `seq`. */
struct undo_patch {
    struct undo_patch *older;
    uint64_t seq;
    struct stored_picture tiles;
};

static void drop_patches(struct undo_patch **first, struct engine *engine)
{
    while (*first) {
        struct undo_patch *patch = *first;
        *first = patch->older;
        stored_picture_release(&patch->tiles, engine);
        free(patch);
    }
}

void frame_cache_release(struct frame_cache *cache, struct engine *engine)
{
    drop_patches(&cache->patches, engine);
    stored_picture_release(&cache->newest, engine);
    tile_set_free(&cache->changed);
    carets_release(&cache->carets);
    cache->seq = 0;
}

static int add_patch(struct frame_cache *cache, struct engine *engine, int row, struct error *err)
{
    struct undo_patch *patch = malloc(sizeof *patch);
    if (!patch)
        return error_no_memory(err);
    *patch = (struct undo_patch){.older = cache->patches, .seq = cache->seq};
    cache->patches = patch;
    return stored_picture_split(&cache->newest, engine, &cache->changed, row, &patch->tiles, err);
}

static int64_t capacity_pixels(const struct frame_cache *cache, const struct pixels *picture)
{
    int64_t capacity =
        cache->consulted ? (int64_t)CAPACITY_PICTURES * picture->width * picture->height : 0;
    return capacity < CAPACITY_MIN_PIXELS ? CAPACITY_MIN_PIXELS : capacity;
}

size_t frame_cache_bytes(const struct frame_cache *cache, const struct pixels *picture)
{
    int64_t pixels = (int64_t)picture->width * picture->height + capacity_pixels(cache, picture);
    return (size_t)pixels * sizeof(uint32_t);
}

/* In whole tiles, which bounds the number of patches too. */
static int cost_of(struct rect place)
{
    return tiles_across(place.width) * TILE_SIDE * TILE_SIDE;
}

static int64_t pixels_of(const struct stored_picture *tiles)
{
    return cost_of(tiles->place);
}

static int64_t bytes_of(const struct stored_picture *tiles)
{
    return (int64_t)(tiles->plain.data ? cost_of(tiles->place) * sizeof(uint32_t)
                                       : packed_picture_bytes(&tiles->packed));
}

/* The patches of one picture go together. */
static void shrink_to(struct frame_cache *cache, struct engine *engine, int64_t capacity,
                      int64_t (*size_of)(const struct stored_picture *))
{
    struct undo_patch **first_of_picture = &cache->patches;
    for (struct undo_patch **link = &cache->patches; *link; link = &(*link)->older) {
        if ((*link)->seq != (*first_of_picture)->seq)
            first_of_picture = link;
        capacity -= size_of(&(*link)->tiles);
        if (capacity < 0) {
            drop_patches(first_of_picture, engine);
            return;
        }
    }
}

void frame_cache_trim(struct frame_cache *cache, struct engine *engine)
{
    shrink_to(cache, engine, CAPACITY_MIN_PIXELS * sizeof(uint32_t), bytes_of);
}

static int advance(struct frame_cache *cache, const struct surface *surface, struct error *err)
{
    struct engine *engine = surface->engine;
    tile_set_mark_later(&cache->changed, surface->tile_seqs, cache->seq);
    int64_t capacity = capacity_pixels(cache, &surface->picture);
    for (int row = 0; row < cache->changed.rows; row++)
        capacity -= cost_of(tile_set_row_bounds(&cache->changed, row));
    shrink_to(cache, engine, capacity, pixels_of);
    int status = 0;
    for (int row = 0; row < cache->changed.rows && capacity >= 0 && status == 0; row++) {
        if (tile_set_any_in_row(&cache->changed, row))
            status = add_patch(cache, engine, row, err);
    }
    return status < 0 ? status
                      : stored_picture_update(&cache->newest, engine, &surface->picture,
                                              &cache->changed, err);
}

static int start(struct frame_cache *cache, const struct surface *surface, struct error *err)
{
    const struct pixels *picture = &surface->picture;
    frame_cache_release(cache, surface->engine);
    int status = tile_set_resize(&cache->changed, picture->width, picture->height, err);
    return status < 0 ? status
                      : stored_picture_update(&cache->newest, surface->engine, picture, NULL, err);
}

int frame_cache_add(struct frame_cache *cache, const struct surface *surface, struct error *err)
{
    if (cache->seq == surface->seq)
        return 0;
    int status = stored_picture_is_of(&cache->newest, &surface->picture)
                     ? advance(cache, surface, err)
                     : start(cache, surface, err);
    cache->seq = surface->seq;
    if (status < 0)
        frame_cache_release(cache, surface->engine);
    return status;
}

int frame_cache_follow_carets(struct frame_cache *cache, const struct surface *surface,
                              int64_t now_us, struct error *err)
{
    if (!cache->seq)
        return 0;
    return carets_update(&cache->carets, surface, &cache->newest, cache->seq, now_us, err);
}

bool frame_cache_hinges_on_edges(const struct frame_cache *cache, const struct view *view,
                                 uint64_t seq)
{
    const struct surface *surface = view->surface;
    struct rect source = view->geometry.source;
    bool at_edge = false;
    for (int i = 0; i < surface->changed.count; i++) {
        struct rect tile = tile_rect(i, surface->picture.width, surface->picture.height);
        if (surface->tile_seqs[i] <= seq || rect_is_empty(rect_intersect(tile, source)))
            continue;
        if (!rect_contains(source, tile))
            at_edge = true;
        else if (!carets_at(&cache->carets, tile))
            return false;
    }
    return at_edge;
}

static bool is_kept(const struct frame_cache *cache, const struct surface *surface, uint64_t seq)
{
    const struct undo_patch *patch = cache->patches;
    while (patch && patch->seq != seq)
        patch = patch->older;
    return (patch || seq == cache->seq) && stored_picture_is_of(&cache->newest, &surface->picture);
}

/* Gives `area`, which is whole tiles, as a new engine picture. */
static int rebuild(const struct frame_cache *cache, struct engine *engine, uint64_t seq,
                   struct rect area, struct pixels *out, struct error *err)
{
    int status = engine->ops->picture_new(engine, out, area.width, area.height, err);
    if (status == 0)
        status = stored_picture_draw(&cache->newest, engine, area, out, err);
    for (const struct undo_patch *patch = cache->patches; patch && patch->seq >= seq && status == 0;
         patch = patch->older)
        status = stored_picture_draw(&patch->tiles, engine, area, out, err);
    return status;
}

static struct rect tiles_around(struct rect part, struct rect bounds)
{
    int left = part.x / TILE_SIDE * TILE_SIDE, top = part.y / TILE_SIDE * TILE_SIDE;
    struct rect tiles = {left, top, tiles_across(part.x + part.width) * TILE_SIDE - left,
                         tiles_across(part.y + part.height) * TILE_SIDE - top};
    return rect_intersect(tiles, bounds);
}

int frame_cache_draw(struct frame_cache *cache, const struct view *view, uint64_t seq,
                     struct baseline *out, struct error *err)
{
    struct engine *engine = view->surface->engine;
    cache->consulted = true;
    if (!is_kept(cache, view->surface, seq))
        return 0;
    struct rect source = view->geometry.source, area = tiles_around(source, cache->newest.place);
    struct pixels then = {0};
    int status = baseline_resize(out, engine, view->picture.width, view->picture.height, err);
    if (status == 0)
        status = rebuild(cache, engine, seq, area, &then, err);
    if (status == 0) {
        struct drawing drawing = {out->picture,
                                  pixels_crop(&then, rect_moved(source, -area.x, -area.y)),
                                  .gray = view->shape.gray};
        status = engine->ops->draw(engine, &drawing, err);
    }
    engine->ops->picture_free(engine, &then);
    return status < 0 ? status : 1;
}

static void unmark_covered(struct tile_set *tiles, const struct ignored *ignored)
{
    for (int i = 0; i < tiles->count; i++) {
        struct rect tile = tile_rect(i, tiles->width, tiles->height);
        for (int k = 0; k < ignored->count && tiles->marks[i]; k++)
            tiles->marks[i] = !rect_contains(ignored->rects[k], tile);
    }
}

int frame_cache_changed_tiles(struct frame_cache *cache, struct view *view, uint64_t seq,
                              const struct ignored *ignored, struct tile_set *out,
                              struct error *err)
{
    struct engine *engine = view->surface->engine;
    const struct tile_set *suspect = view_tiles_after_seq(view, seq);
    int status = tile_set_resize(out, suspect->width, suspect->height, err);
    if (status < 0)
        return status;
    memcpy(out->marks, suspect->marks, (size_t)suspect->count);
    unmark_covered(out, ignored);
    if (!tile_set_any(out) ||
        (ignored->count == 0 && !frame_cache_hinges_on_edges(cache, view, seq)))
        return 0;
    struct baseline then = {0};
    status = frame_cache_draw(cache, view, seq, &then, err);
    if (status > 0) {
        struct drawing comparison = {then.picture, view->picture, .wanted = suspect,
                                     .changed = out};
        status = baseline_excuse(&then, engine, &view->picture, ignored, err);
        if (status == 0)
            status = engine->ops->draw(engine, &comparison, err);
    }
    baseline_release(&then, engine);
    return status;
}
