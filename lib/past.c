#include "lib/past.h"

#include <stdlib.h>
#include <string.h>

#define ROOM_PICTURES 2
#define ROOM_MIN_PIXELS (1 << 20)

/* A part of one row of tiles, as it was at `seq`. */
struct patch {
    struct patch *older;
    uint64_t seq;
    struct rect place;
    struct pixels pixels;
};

static void drop_patches(struct patch **first, struct engine *engine)
{
    while (*first) {
        struct patch *patch = *first;
        *first = patch->older;
        engine->ops->picture_free(engine, &patch->pixels);
        free(patch);
    }
}

void past_release(struct past *past, struct engine *engine)
{
    drop_patches(&past->patches, engine);
    baseline_release(&past->newest, engine);
    tile_set_free(&past->changed);
    carets_release(&past->carets);
    past->seq = 0;
}

static int copy(struct engine *engine, struct pixels to, struct pixels from, struct error *err)
{
    return engine->ops->draw(engine, &(struct drawing){.to = to, .from = from}, err);
}

static int add_patch(struct past *past, struct engine *engine, struct rect place, struct error *err)
{
    struct patch *patch = malloc(sizeof *patch);
    if (!patch)
        return error_no_memory(err);
    *patch = (struct patch){.older = past->patches, .seq = past->seq, .place = place};
    past->patches = patch;
    int status = engine->ops->picture_new(engine, &patch->pixels, place.width, place.height, err);
    return status < 0 ? status
                      : copy(engine, patch->pixels, pixels_crop(&past->newest.picture, place), err);
}

static int64_t room_pixels(const struct past *past, const struct pixels *picture)
{
    int64_t room = past->consulted ? (int64_t)ROOM_PICTURES * picture->width * picture->height : 0;
    return room < ROOM_MIN_PIXELS ? ROOM_MIN_PIXELS : room;
}

size_t past_bytes(const struct past *past, const struct pixels *picture)
{
    int64_t pixels = (int64_t)picture->width * picture->height + room_pixels(past, picture);
    return (size_t)pixels * sizeof(uint32_t);
}

/* In whole tiles, which bounds the number of patches too. */
static int cost_of(struct rect place)
{
    return tiles_across(place.width) * TILE_SIDE * TILE_SIDE;
}

/* The patches of one picture go together. */
static void shrink_to(struct past *past, struct engine *engine, int64_t room)
{
    struct patch **first_of_picture = &past->patches;
    for (struct patch **link = &past->patches; *link; link = &(*link)->older) {
        if ((*link)->seq != (*first_of_picture)->seq)
            first_of_picture = link;
        room -= cost_of((*link)->place);
        if (room < 0) {
            drop_patches(first_of_picture, engine);
            return;
        }
    }
}

static int advance(struct past *past, const struct surface *surface, struct error *err)
{
    struct engine *engine = surface->engine;
    tile_set_mark_later(&past->changed, surface->tile_seqs, past->seq);
    int64_t room = room_pixels(past, &surface->picture);
    for (int row = 0; row < past->changed.rows; row++)
        room -= cost_of(tile_set_row_bounds(&past->changed, row));
    shrink_to(past, engine, room);
    int status = 0;
    for (int row = 0; row < past->changed.rows && room >= 0 && status == 0; row++) {
        struct rect place = tile_set_row_bounds(&past->changed, row);
        if (!rect_is_empty(place))
            status = add_patch(past, engine, place, err);
    }
    struct drawing update = {past->newest.picture, surface->picture, .wanted = &past->changed};
    return status < 0 ? status : engine->ops->draw(engine, &update, err);
}

static int start(struct past *past, const struct surface *surface, struct error *err)
{
    const struct pixels *picture = &surface->picture;
    past_release(past, surface->engine);
    int status = tile_set_resize(&past->changed, picture->width, picture->height, err);
    return status < 0 ? status : baseline_set(&past->newest, surface->engine, picture, false, err);
}

int past_keep(struct past *past, const struct surface *surface, struct error *err)
{
    if (past->seq == surface->seq)
        return 0;
    int status = pixels_same_size(&past->newest.picture, &surface->picture)
                     ? advance(past, surface, err)
                     : start(past, surface, err);
    past->seq = surface->seq;
    if (status < 0)
        past_release(past, surface->engine);
    return status;
}

int past_follow_carets(struct past *past, const struct surface *surface, int64_t now_us,
                       struct error *err)
{
    if (!past->seq)
        return 0;
    return carets_update(&past->carets, surface, &past->newest.picture, past->seq, now_us, err);
}

bool past_hinges_on_edges(const struct past *past, const struct view *view, uint64_t seq)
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
        else if (!carets_at(&past->carets, tile))
            return false;
    }
    return at_edge;
}

static bool is_kept(const struct past *past, const struct surface *surface, uint64_t seq)
{
    const struct patch *patch = past->patches;
    while (patch && patch->seq != seq)
        patch = patch->older;
    return (patch || seq == past->seq) &&
           pixels_same_size(&past->newest.picture, &surface->picture);
}

static int rebuild(const struct past *past, struct engine *engine, uint64_t seq,
                   struct baseline *out, struct error *err)
{
    int status = baseline_set(out, engine, &past->newest.picture, false, err);
    for (const struct patch *patch = past->patches; patch && patch->seq >= seq && status == 0;
         patch = patch->older)
        status = copy(engine, pixels_crop(&out->picture, patch->place), patch->pixels, err);
    return status;
}

int past_recall(struct past *past, const struct view *view, uint64_t seq, struct baseline *out,
                struct error *err)
{
    struct engine *engine = view->surface->engine;
    past->consulted = true;
    if (!is_kept(past, view->surface, seq))
        return 0;
    struct baseline rebuilt = {0};
    int status = baseline_resize(out, engine, view->picture.width, view->picture.height, err);
    if (status == 0 && seq != past->seq)
        status = rebuild(past, engine, seq, &rebuilt, err);
    if (status == 0) {
        const struct pixels *then = seq == past->seq ? &past->newest.picture : &rebuilt.picture;
        struct drawing drawing = {out->picture, pixels_crop(then, view->geometry.source),
                                  .gray = view->shape.gray};
        status = engine->ops->draw(engine, &drawing, err);
    }
    baseline_release(&rebuilt, engine);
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

int past_changed_tiles(struct past *past, struct view *view, uint64_t seq,
                       const struct ignored *ignored, struct tile_set *out, struct error *err)
{
    struct engine *engine = view->surface->engine;
    const struct tile_set *suspect = view_tiles_after_seq(view, seq);
    int status = tile_set_resize(out, suspect->width, suspect->height, err);
    if (status < 0)
        return status;
    memcpy(out->marks, suspect->marks, (size_t)suspect->count);
    unmark_covered(out, ignored);
    if (!tile_set_any(out) || (ignored->count == 0 && !past_hinges_on_edges(past, view, seq)))
        return 0;
    struct baseline then = {0};
    status = past_recall(past, view, seq, &then, err);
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
