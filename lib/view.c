#include "lib/view.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "codec/png_writer.h"

struct view_cache {
    bool shows_surface; /* as it is, and so needs no picture of its own */
    struct pixels own;
    uint64_t surface_seq; /* when last refreshed; 0 until the first picture is whole */

    /* For each tile: the view's version and the surface's seq at its last change. */
    uint64_t *tile_versions, *tile_seqs;
    uint64_t *newest_seqs; /* of the surface under it, during a refresh */
    struct tile_set wanted, changed, answer;

    struct cursor cursor; /* as of the last refresh */
    struct bytes cursor_image;
    struct pixels under_cursor;
    struct rect covered; /* while the cursor is on the surface */

    struct png_writer *png;
    uint64_t png_version;
};

void view_release(struct view *view)
{
    struct view_cache *cache = view->cache;
    if (!cache)
        return;
    struct engine *engine = view->surface->engine;
    engine->ops->picture_free(engine, &cache->own);
    engine->ops->picture_free(engine, &cache->under_cursor);
    bytes_free(&cache->cursor_image);
    png_writer_free(cache->png);
    tile_set_free(&cache->wanted);
    tile_set_free(&cache->changed);
    tile_set_free(&cache->answer);
    free(cache->tile_versions);
    free(cache);
    *view = (struct view){.surface = view->surface, .shape = view->shape};
}

static bool shows_surface(const struct view *view, const struct view_geometry *geometry)
{
    const struct pixels *whole = &view->surface->picture;
    return rect_equal(geometry->source, pixels_bounds(whole)) && geometry->width == whole->width &&
           geometry->height == whole->height && !view->shape.gray &&
           (!view->shape.cursor || view->shape.defers_cursor);
}

static bool cache_suits(const struct view *view, const struct view_geometry *geometry)
{
    return view->cache && view->cache->surface_seq &&
           rect_equal(view->geometry.source, geometry->source) &&
           view->geometry.width == geometry->width && view->geometry.height == geometry->height &&
           view->cache->shows_surface == shows_surface(view, geometry);
}

static int start_afresh(struct view *view, const struct view_geometry *geometry, struct error *err)
{
    view_release(view);
    struct view_cache *cache = view->cache = calloc(1, sizeof *cache);
    if (!cache)
        return error_no_memory(err);
    view->geometry = *geometry;
    int width = geometry->width, height = geometry->height;
    size_t tiles = (size_t)tiles_across(width) * (size_t)tiles_across(height);
    cache->tile_versions = calloc(3 * tiles, sizeof(uint64_t));
    if (!cache->tile_versions || tile_set_resize(&cache->wanted, width, height, err) < 0 ||
        tile_set_resize(&cache->changed, width, height, err) < 0 ||
        tile_set_resize(&cache->answer, width, height, err) < 0)
        return error_no_memory(err);
    cache->tile_seqs = cache->tile_versions + tiles;
    cache->newest_seqs = cache->tile_seqs + tiles;
    cache->shows_surface = shows_surface(view, geometry);
    struct engine *engine = view->surface->engine;
    return cache->shows_surface ? 0
                                : engine->ops->picture_new(engine, &cache->own, width, height, err);
}

static void raise_seqs(uint64_t *seqs, int columns, struct rect area, uint64_t seq)
{
    for (int row = area.y / TILE_SIDE; row < tiles_across(area.y + area.height); row++) {
        for (int column = area.x / TILE_SIDE; column < tiles_across(area.x + area.width);
             column++) {
            if (seqs[row * columns + column] < seq)
                seqs[row * columns + column] = seq;
        }
    }
}

static void want_surface_changes(struct view *view)
{
    const struct surface *surface = view->surface;
    struct view_cache *cache = view->cache;
    memset(cache->newest_seqs, 0, (size_t)cache->wanted.count * sizeof(uint64_t));
    for (int i = 0; i < surface->changed.count; i++) {
        uint64_t seq = surface->tile_seqs[i];
        if (seq <= cache->surface_seq)
            continue;
        struct rect tile = tile_rect(i, surface->picture.width, surface->picture.height);
        struct rect area = view_geometry_project(&view->geometry, tile);
        raise_seqs(cache->newest_seqs, cache->wanted.columns, area, seq);
        /* Between two refreshes a tile can change and change back, which no comparison will show.
         */
        if (cache->surface_seq != surface->previous_seq &&
            rect_contains(view->geometry.source, tile))
            raise_seqs(cache->tile_seqs, cache->wanted.columns, area, seq);
    }
    tile_set_mark_later(&cache->wanted, cache->newest_seqs, 0);
}

static bool cursor_is_as_drawn(const struct view_cache *cache, const struct cursor *cursor)
{
    return rect_equal(cursor->place, cache->cursor.place) && cursor->shape == cache->cursor.shape;
}

static int keep_cursor(struct view_cache *cache, const struct cursor *cursor, struct error *err)
{
    if (cursor_is_as_drawn(cache, cursor))
        return 0;
    size_t count = (size_t)cursor->place.width * (size_t)cursor->place.height;
    cache->cursor = (struct cursor){0};
    cache->cursor_image.size = 0;
    int status =
        bytes_append(&cache->cursor_image, cursor->argb, count * sizeof *cursor->argb, err);
    if (status < 0)
        return status;
    cache->cursor = *cursor;
    cache->cursor.argb = (const uint32_t *)cache->cursor_image.data;
    return 0;
}

struct rect view_cursor_place(const struct view *view)
{
    return rect_intersect(view->cache->cursor.place, view->geometry.source);
}

static struct drawing saving_of(const struct view *view, struct rect covered)
{
    return (struct drawing){
        pixels_crop(&view->cache->under_cursor, (struct rect){0, 0, covered.width, covered.height}),
        pixels_crop(&view->surface->picture, covered)};
}

static int cover_surface(const struct view *view, struct error *err)
{
    struct engine *engine = view->surface->engine;
    struct cursor cursor = view->cache->cursor;
    struct rect covered = view_cursor_place(view);
    struct pixels *saved = &view->cache->under_cursor;
    if (rect_is_empty(covered))
        return 0;
    int status = 0;
    if (saved->width < covered.width || saved->height < covered.height) {
        int side = max_int(cursor.place.width, cursor.place.height);
        engine->ops->picture_free(engine, saved);
        status = engine->ops->picture_new(engine, saved, side, side, err);
    }
    if (status < 0)
        return status;
    struct drawing save = saving_of(view, covered);
    status = engine->ops->draw(engine, &save, err);
    if (status < 0)
        return status;
    view->cache->covered = covered;
    cursor.place = rect_moved(cursor.place, -covered.x, -covered.y);
    return engine->ops->blend(engine, &save.from, &cursor, err);
}

int view_draw_cursor(const struct view *view, struct error *err)
{
    return view->cache->shows_surface ? cover_surface(view, err) : 0;
}

int view_erase_cursor(const struct view *view, int status, struct error *err)
{
    struct engine *engine = view->surface->engine;
    struct rect covered = view->cache->covered;
    view->cache->covered = (struct rect){0};
    if (rect_is_empty(covered) || engine->broken)
        return status;
    struct drawing save = saving_of(view, covered);
    int restored = engine->ops->draw(engine, &(struct drawing){save.from, save.to}, err);
    return restored < 0 ? restored : status;
}

static int draw_wanted(struct view *view, struct error *err)
{
    struct view_cache *cache = view->cache;
    if (cache->shows_surface || !tile_set_any(&cache->wanted)) {
        memcpy(cache->changed.marks, cache->wanted.marks, (size_t)cache->wanted.count);
        return 0;
    }
    struct drawing drawing = {.to = cache->own,
                              .from = pixels_crop(&view->surface->picture, view->geometry.source),
                              .gray = view->shape.gray,
                              .wanted = &cache->wanted,
                              .changed = &cache->changed};
    /* The cursor is scaled with the screen, so it is on the surface during the drawing. */
    struct rect cursor = view_geometry_project(&view->geometry, cache->cursor.place);
    int status = tile_set_any_in(&cache->wanted, cursor) ? cover_surface(view, err) : 0;
    if (status == 0)
        status = view->surface->engine->ops->draw(view->surface->engine, &drawing, err);
    return view_erase_cursor(view, status, err);
}

static int redo_changes(struct view *view, const struct cursor *cursor, struct error *err)
{
    struct view_cache *cache = view->cache;
    bool first = cache->surface_seq == 0;
    want_surface_changes(view);
    if (!cursor_is_as_drawn(cache, cursor)) {
        tile_set_mark(&cache->wanted, view_geometry_project(&view->geometry, cache->cursor.place));
        tile_set_mark(&cache->wanted, view_geometry_project(&view->geometry, cursor->place));
    }
    cache->surface_seq = 0;
    int status = keep_cursor(cache, cursor, err);
    if (status < 0 || (status = draw_wanted(view, err)) < 0)
        return status;
    cache->surface_seq = view->surface->seq;
    view->picture = cache->shows_surface ? view->surface->picture : cache->own;
    if (first)
        tile_set_fill(&cache->changed, true);
    if (!tile_set_any(&cache->changed))
        return 0;
    view->version = clock_next_serial();
    tile_set_stamp(&cache->changed, cache->tile_versions, view->version);
    for (int i = 0; i < cache->changed.count; i++) {
        if (cache->changed.marks[i] && cache->newest_seqs[i])
            cache->tile_seqs[i] = cache->newest_seqs[i];
    }
    return 1;
}

int view_refresh(struct view *view, struct rect area, const struct cursor *cursor,
                 struct error *err)
{
    static const struct cursor no_cursor = {0};
    if (!cursor || !view->shape.cursor)
        cursor = &no_cursor;
    struct view_geometry geometry;
    area = rect_intersect(area, pixels_bounds(&view->surface->picture));
    int status = view_shape_resolve(&view->shape, area, &geometry, err);
    if (status == 0 && !cache_suits(view, &geometry))
        status = start_afresh(view, &geometry, err);
    if (status < 0)
        return status;
    if (view->cache->surface_seq == view->surface->seq && cursor_is_as_drawn(view->cache, cursor))
        return 0;
    return redo_changes(view, cursor, err);
}

const struct tile_set *view_tiles_after_version(struct view *view, uint64_t version)
{
    tile_set_mark_later(&view->cache->answer, view->cache->tile_versions, version);
    return &view->cache->answer;
}

const struct tile_set *view_tiles_after_seq(struct view *view, uint64_t seq)
{
    tile_set_mark_later(&view->cache->answer, view->cache->tile_seqs,
                        seq > view->surface->seq ? 0 : seq);
    return &view->cache->answer;
}

int view_write_png(struct view *view, struct bytes *out, struct error *err)
{
    struct view_cache *cache = view->cache;
    int status = cache->png ? 0 : png_writer_new(&cache->png, err);
    if (status == 0)
        status = png_writer_write(cache->png, view->surface->engine, &view->picture,
                                  view->shape.gray ? PNG_COLOURS_GRAY : PNG_COLOURS_RGB,
                                  view_tiles_after_version(view, cache->png_version), out, err);
    if (status == 0)
        cache->png_version = view->version;
    return status;
}

int view_copy_to_host(const struct view *view, struct pixels *out, struct error *err)
{
    struct engine *engine = view->surface->engine;
    int status = pixels_allocate(out, view->picture.width, view->picture.height, err);
    if (status < 0)
        return status;
    status = engine->ops->read(engine, &view->picture, out, err);
    if (status < 0)
        pixels_free(out);
    return status;
}
