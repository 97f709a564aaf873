#include "server/drafts/drafter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/drafts/lossy_coder.h"
#include "server/drafts/rate_control.h"
#include "server/drafts/reference.h"

#define STEPS_PER_MEASUREMENT 8

struct drafter {
    struct draft_options options;
    uint64_t version;
    unsigned steps;

    /* Of one size of picture: */
    struct padded_picture incoming, screen; /* the view as last taken, and as of the last step */
    struct tile_set taken;                  /* where the two may differ */
    bool starts;                            /* no step has been made yet */
    bool client_has_picture;
    struct video_map map;
    struct reference reference;
    struct lossy_coder *lossy; /* NULL if drafts cannot be made */
    struct tile_set chosen;
    bool said_inexact; /* by the last draft message */

    struct rate_control rate_control;
    struct bytes cover, lossy_data, messages;
};

struct drafter *drafter_new(struct draft_options options, uint64_t version)
{
    struct drafter *drafter = calloc(1, sizeof *drafter);
    if (drafter)
        *drafter =
            (struct drafter){.options = options, .version = version, .client_has_picture = version};
    return drafter;
}

static void drop_pictures(struct drafter *drafter)
{
    pixels_free(&drafter->incoming.whole);
    pixels_free(&drafter->screen.whole);
    tile_set_free(&drafter->taken);
    tile_set_free(&drafter->chosen);
    video_map_free(&drafter->map);
    reference_release(&drafter->reference);
    if (drafter->lossy)
        drafter->lossy->free(drafter->lossy);
    drafter->lossy = NULL;
}

void drafter_free(struct drafter *drafter)
{
    if (!drafter)
        return;
    drop_pictures(drafter);
    bytes_free(&drafter->cover);
    bytes_free(&drafter->lossy_data);
    bytes_free(&drafter->messages);
    free(drafter);
}

static int resize(struct drafter *drafter, int width, int height, struct error *err)
{
    drafter->client_has_picture &= !drafter->map.tiles;
    drafter->starts = true;
    drafter->said_inexact = false;
    drop_pictures(drafter);
    int status;
    if ((status = padded_allocate(&drafter->incoming, width, height, err)) < 0 ||
        (status = padded_allocate(&drafter->screen, width, height, err)) < 0 ||
        (status = tile_set_resize(&drafter->taken, width, height, err)) < 0 ||
        (status = tile_set_resize(&drafter->chosen, width, height, err)) < 0 ||
        (status = video_map_init(&drafter->map, width, height, err)) < 0 ||
        max_int(width, height) > VP8_MAX_SIDE)
        return status;
    drafter->lossy = drafter->options.codec == DRAFT_VP8 ? vp8_coder_new(drafter->options.whole)
                                                         : jpeg_coder_new();
    return drafter->lossy ? 0 : error_no_memory(err);
}

int drafter_take(struct drafter *drafter, struct view *view, struct error *err)
{
    bool resized = !pixels_same_size(&view->picture, &drafter->incoming.picture);
    int status = resized ? resize(drafter, view->picture.width, view->picture.height, err) : 0;
    const struct tile_set *changed = view_tiles_after_version(view, drafter->version);
    struct engine *engine = view->surface->engine;
    for (int row = 0; row < changed->rows && status == 0; row++) {
        struct rect part =
            resized ? rect_intersect(pixels_bounds(&view->picture),
                                     (struct rect){0, row * TILE_SIDE, changed->width, TILE_SIDE})
                    : tile_set_row_bounds(changed, row);
        struct pixels from = pixels_crop(&view->picture, part),
                      to = pixels_crop(&drafter->incoming.picture, part);
        if (!rect_is_empty(part))
            status = engine->ops->read(engine, &from, &to, err);
    }
    for (int i = 0; i < changed->count && status == 0; i++)
        drafter->taken.marks[i] |= changed->marks[i];
    drafter->version = view->version;
    return status;
}

static int start(struct drafter *drafter, struct error *err)
{
    if (!drafter->client_has_picture)
        tile_set_fill(&drafter->taken, true);
    int status = reference_open(&drafter->reference, &drafter->incoming.picture,
                                drafter->client_has_picture ? &drafter->taken : NULL, err);
    if (status == 0)
        pixels_copy(&drafter->screen.picture, &drafter->reference.held,
                    pixels_bounds(&drafter->reference.held));
    return status;
}

/* Amid video, a tile is taken to be what it was, and is measured only now and then. */
static struct tile_change change_of(const struct drafter *drafter, int index)
{
    const struct pixels *now = &drafter->incoming.picture, *before = &drafter->screen.picture;
    const struct map_tile *tile = &drafter->map.tiles[index];
    if (!drafter->taken.marks[index])
        return (struct tile_change){0};
    bool is_known = tile->last_change.is_video && rect_equal(tile->wanted.box, tile->place) &&
                    (drafter->steps + (unsigned)index) % STEPS_PER_MEASUREMENT != 0;
    if (is_known && memcmp(pixels_row(now, tile->place.y) + tile->place.x,
                           pixels_row(before, tile->place.y) + tile->place.x,
                           sizeof(uint32_t) * (size_t)tile->place.width) != 0)
        return tile->last_change;
    return tile_change_measure(now, before, tile->place.x, tile->place.y);
}

/* Returns the count of novel pixels. */
static int observe(struct drafter *drafter, int64_t now_us)
{
    int novel_pixels = 0;
    for (int i = 0; i < drafter->map.count; i++) {
        struct map_tile *tile = &drafter->map.tiles[i];
        struct tile_change change = change_of(drafter, i);
        tile->fresh = change.changed;
        if (!tile->fresh)
            continue;
        pixels_copy(&drafter->screen.picture, &drafter->incoming.picture, tile->place);
        tile->last_change = change;
        novel_pixels += change.novel_pixels;
        change.novel_pixels =
            min_int(change.novel_pixels + tile->change.novel_pixels, TILE_SIDE * TILE_SIDE);
        tile->change = change;
        tile->changed_before_us = tile->changed_us;
        tile->changed_us = now_us;
        tile->repaint = true;
    }
    tile_set_fill(&drafter->taken, false);
    drafter->steps++;
    return novel_pixels;
}

static void find_stale(struct drafter *drafter, int64_t now_us)
{
    for (struct map_tile *tile = drafter->map.tiles; tile < drafter->map.tiles + drafter->map.count;
         tile++) {
        if (!tile->repaint)
            continue;
        tile->stale_us = tile->stale ? tile->stale_us : now_us;
        tile->stale =
            reference_differs(&drafter->reference, &drafter->screen.picture, tile, &tile->cover);
    }
}

/* A chosen tile gives up the cover that is no longer wanted only if it `sharpens`. */
static const struct patch *cover_after(const struct map_tile *tile, bool sharpens)
{
    return sharpens ? &tile->wanted : &tile->cover;
}

static int code_chosen(struct drafter *drafter, bool sharpens, size_t *wire_bytes,
                       struct error *err)
{
    for (int i = 0; i < drafter->map.count; i++) {
        if (drafter->chosen.marks[i])
            reference_stage(&drafter->reference, &drafter->screen.picture, i,
                            cover_after(&drafter->map.tiles[i], sharpens));
    }
    return reference_code(&drafter->reference, wire_bytes, err);
}

static void settle_chosen(struct drafter *drafter, bool sharpens)
{
    for (int i = 0; i < drafter->map.count; i++) {
        struct map_tile *tile = &drafter->map.tiles[i];
        if (!drafter->chosen.marks[i])
            continue;
        tile->cover = *cover_after(tile, sharpens);
        tile->stale = false;
        if (!tile_is_covered(tile))
            tile->change = (struct tile_change){0};
    }
}

/* Tries the whole change as one message, which keeps a scroll cheap. Returns 1 if it fits. */
static int try_change(struct drafter *drafter, int novel_pixels, size_t *wire_bytes,
                      struct error *err)
{
    struct rate_control *control = &drafter->rate_control;
    bool is_exact = !control->congested;
    for (int i = 0; i < drafter->map.count; i++) {
        const struct map_tile *tile = &drafter->map.tiles[i];
        drafter->chosen.marks[i] = tile->fresh && (is_exact || tile->stale);
    }
    int status = code_chosen(drafter, is_exact, wire_bytes, err);
    if (status < 0)
        return status;
    if (is_exact && *wire_bytes)
        rate_demand(control, novel_pixels, *wire_bytes);
    bool fits = drafter->options.whole || (double)*wire_bytes <= rate_for_change(control);
    if (!fits || (is_exact && control->congested))
        return reference_undo(&drafter->reference, err);
    settle_chosen(drafter, is_exact);
    return 1;
}

/* Returns 1 if what has just changed is coded or covered, and 0 if it is left stale. */
static int send_change(struct drafter *drafter, int64_t now_us, size_t *wire_bytes,
                       struct error *err)
{
    struct rate_control *control = &drafter->rate_control;
    int novel_pixels = observe(drafter, now_us);
    if (control->congested) {
        rate_demand(control, novel_pixels, 0);
    } else {
        video_map_forget(&drafter->map);
        int status = try_change(drafter, novel_pixels, wire_bytes, err);
        if (status != 0)
            return status;
    }
    /* One whole frame may hold the link for so long that the next does not seem to follow it. */
    bool eager = drafter->starts || (drafter->options.whole && control->step.frames > 1);
    if (control->congested && drafter->lossy)
        video_map_follow(&drafter->map, now_us, eager);
    find_stale(drafter, now_us);
    return control->congested ? try_change(drafter, novel_pixels, wire_bytes, err) : 0;
}

static bool any_tile(const struct drafter *drafter, bool (*test)(const struct map_tile *))
{
    for (int i = 0; i < drafter->map.count; i++) {
        if (test(&drafter->map.tiles[i]))
            return true;
    }
    return false;
}

static bool is_stale(const struct map_tile *tile)
{
    return tile->stale;
}

static bool is_inexact(const struct map_tile *tile)
{
    return tile->stale || tile_is_covered(tile);
}

static bool needs_lossy(const struct map_tile *tile)
{
    return tile->repaint && tile_is_covered(tile);
}

/* `wire_bytes` is the size of what is staged so far, and then of all. */
static int send_pieces(struct drafter *drafter, const struct draft_step *step, bool change_is_stale,
                       size_t *wire_bytes, struct error *err)
{
    struct rate_control *control = &drafter->rate_control;
    double bytes = rate_for_pieces(control, video_is_playing(&drafter->map, step->now_us),
                                   any_tile(drafter, is_stale));
    if (step->is_last) {
        video_map_forget(&drafter->map);
        bytes = INFINITY;
    }
    size_t change_bytes = change_is_stale ? 0 : *wire_bytes;
    int status = rate_choose_pieces(&drafter->map, step->now_us, bytes, &drafter->chosen, err);
    if (status == 0 && (change_is_stale || (bytes > 0 && tile_set_any(&drafter->chosen)))) {
        status = reference_retract(&drafter->reference, err);
        if (status == 0)
            status = code_chosen(drafter, true, wire_bytes, err);
        settle_chosen(drafter, true);
    }
    rate_spend(control, *wire_bytes, *wire_bytes > change_bytes ? *wire_bytes - change_bytes : 0);
    return status;
}

/* Appends a draft message, if the client needs one. */
static int write_draft(struct drafter *drafter, int64_t now_us, struct error *err)
{
    int status = video_map_list_cover(&drafter->map, &drafter->cover, err);
    drafter->lossy_data.size = 0;
    struct draft draft = {.behind = any_tile(drafter, is_stale),
                          .cover = (struct rect *)drafter->cover.data,
                          .cover_count = (int)(drafter->cover.size / sizeof(struct rect)),
                          .data = drafter->lossy_data};
    if (status == 0 && any_tile(drafter, needs_lossy)) {
        struct lossy_input input = {&drafter->screen.picture, &drafter->map, now_us};
        input.bytes_per_s = rate_for_video(&drafter->rate_control);
        input.interval_us = drafter->rate_control.video_interval_us;
        status = drafter->lossy->code(drafter->lossy, &input, &draft, err);
        drafter->lossy_data = draft.data;
    }
    for (int i = 0; i < drafter->map.count; i++)
        drafter->map.tiles[i].repaint = false;
    bool was_inexact = drafter->said_inexact;
    drafter->said_inexact = draft.behind || draft.cover_count;
    bool has_changed = draft.codec || tile_set_any(&drafter->reference.staged) ||
                       was_inexact != drafter->said_inexact;
    if (status < 0 || !has_changed || !(was_inexact || drafter->said_inexact))
        return status;
    return message_draft(&drafter->messages, &draft, err);
}

int drafter_step(struct drafter *drafter, const struct draft_step *step, struct message *out,
                 struct error *err)
{
    size_t wire_bytes = 0;
    rate_begin_step(&drafter->rate_control, step);
    drafter->messages.size = 0;
    int status = drafter->starts ? start(drafter, err) : 0;
    if (status == 0)
        status = send_change(drafter, step->now_us, &wire_bytes, err);
    if (status >= 0)
        status = send_pieces(drafter, step, status == 0, &wire_bytes, err);
    if (status == 0)
        status = write_draft(drafter, step->now_us, err);
    bool has_picture = drafter->starts || wire_bytes || drafter->messages.size;
    drafter->starts = false;
    if (status == 0)
        status = reference_commit(&drafter->reference, step->time_us, out, err);
    if (status < 0 || !has_picture)
        return status;
    status = bytes_append(&drafter->messages, out->data, out->size, err);
    *out = (struct message){drafter->messages.data, drafter->messages.size, out->literals_bytes};
    return status < 0 ? status : 1;
}

int64_t drafter_due_us(const struct drafter *drafter, bool has_new_frame)
{
    if (has_new_frame)
        return rate_next_video_us(&drafter->rate_control);
    if (!any_tile(drafter, is_inexact))
        return INT64_MAX;
    /* While video plays, pieces go along with its frames. */
    return drafter->map.played_us ? drafter->map.played_us + VIDEO_REST_US : 0;
}

uint64_t drafter_version(const struct drafter *drafter)
{
    return drafter->version;
}

bool drafter_is_exact(const struct drafter *drafter)
{
    return drafter->map.tiles && !drafter->starts && !drafter->said_inexact &&
           !tile_set_any(&drafter->taken);
}
