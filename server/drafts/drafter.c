#include "server/drafts/drafter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/drafts/allowance.h"
#include "server/drafts/ledger.h"
#include "server/drafts/lossy_coder.h"
#include "server/drafts/pieces.h"

#define STEPS_A_TURN 8

struct drafter {
    struct draft_terms terms;
    uint64_t version;
    unsigned steps;

    /* Of one size of picture: */
    struct padded incoming, screen; /* the view as last taken, and as of the last step */
    struct tile_set taken;          /* where the two may differ */
    bool starts;                    /* no step has been made yet */
    bool client_has_picture;
    struct film_map map;
    struct ledger ledger;
    struct lossy_coder *lossy; /* NULL if drafts cannot be made */
    struct tile_set chosen;
    bool said_inexact; /* by the last draft message */

    struct allowance allowance;
    struct bytes cover, lossy_data, messages;
};

struct drafter *drafter_new(struct draft_terms terms, uint64_t version)
{
    struct drafter *drafter = calloc(1, sizeof *drafter);
    if (drafter)
        *drafter =
            (struct drafter){.terms = terms, .version = version, .client_has_picture = version};
    return drafter;
}

static void drop_pictures(struct drafter *drafter)
{
    pixels_free(&drafter->incoming.whole);
    pixels_free(&drafter->screen.whole);
    tile_set_free(&drafter->taken);
    tile_set_free(&drafter->chosen);
    film_map_free(&drafter->map);
    ledger_release(&drafter->ledger);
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
        (status = film_map_init(&drafter->map, width, height, err)) < 0 ||
        max_int(width, height) > VP8_MAX_SIDE)
        return status;
    drafter->lossy =
        drafter->terms.codec == DRAFT_VP8 ? vp8_coder_new(drafter->terms.whole) : jpeg_coder_new();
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
    int status = ledger_open(&drafter->ledger, &drafter->incoming.picture,
                             drafter->client_has_picture ? &drafter->taken : NULL, err);
    if (status == 0)
        pixels_copy(&drafter->screen.picture, &drafter->ledger.held,
                    pixels_bounds(&drafter->ledger.held));
    return status;
}

/* Amid film, a tile is taken to be what it was, but for its turn. */
static struct grain grain_of(const struct drafter *drafter, int index)
{
    const struct pixels *now = &drafter->incoming.picture, *before = &drafter->screen.picture;
    const struct map_tile *tile = &drafter->map.tiles[index];
    if (!drafter->taken.marks[index])
        return (struct grain){0};
    bool is_known = tile->last_grain.is_film && rect_equal(tile->wanted.box, tile->place) &&
                    (drafter->steps + (unsigned)index) % STEPS_A_TURN != 0;
    if (is_known && memcmp(pixels_row(now, tile->place.y) + tile->place.x,
                           pixels_row(before, tile->place.y) + tile->place.x,
                           sizeof(uint32_t) * (size_t)tile->place.width) != 0)
        return tile->last_grain;
    return grain_of_tile(now, before, tile->place.x, tile->place.y);
}

/* Returns the count of novel pixels. */
static int observe(struct drafter *drafter, int64_t now_us)
{
    int novel_pixels = 0;
    for (int i = 0; i < drafter->map.count; i++) {
        struct map_tile *tile = &drafter->map.tiles[i];
        struct grain grain = grain_of(drafter, i);
        tile->fresh = grain.changed;
        if (!tile->fresh)
            continue;
        pixels_copy(&drafter->screen.picture, &drafter->incoming.picture, tile->place);
        tile->last_grain = grain;
        novel_pixels += grain.novel_pixels;
        grain.novel_pixels =
            min_int(grain.novel_pixels + tile->grain.novel_pixels, TILE_SIDE * TILE_SIDE);
        tile->grain = grain;
        tile->changed_before_us = tile->changed_us;
        tile->changed_us = now_us;
        tile->repaint = true;
    }
    tile_set_fill(&drafter->taken, false);
    drafter->steps++;
    return novel_pixels;
}

static void find_owed(struct drafter *drafter, int64_t now_us)
{
    for (struct map_tile *tile = drafter->map.tiles; tile < drafter->map.tiles + drafter->map.count;
         tile++) {
        if (!tile->repaint)
            continue;
        tile->owed_us = tile->owed ? tile->owed_us : now_us;
        tile->owed = ledger_differs(&drafter->ledger, &drafter->screen.picture, tile, &tile->cover);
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
            ledger_stage(&drafter->ledger, &drafter->screen.picture, i,
                         cover_after(&drafter->map.tiles[i], sharpens));
    }
    return ledger_code(&drafter->ledger, wire_bytes, err);
}

static void settle_chosen(struct drafter *drafter, bool sharpens)
{
    for (int i = 0; i < drafter->map.count; i++) {
        struct map_tile *tile = &drafter->map.tiles[i];
        if (!drafter->chosen.marks[i])
            continue;
        tile->cover = *cover_after(tile, sharpens);
        tile->owed = false;
        if (!tile_is_covered(tile))
            tile->grain = (struct grain){0};
    }
}

/* Tries all that has just changed as one message, which keeps a scroll cheap. Returns 1 if it fits.
 */
static int try_change(struct drafter *drafter, int novel_pixels, size_t *wire_bytes,
                      struct error *err)
{
    struct allowance *allowance = &drafter->allowance;
    bool is_exact = !allowance->overdrawn;
    for (int i = 0; i < drafter->map.count; i++) {
        const struct map_tile *tile = &drafter->map.tiles[i];
        drafter->chosen.marks[i] = tile->fresh && (is_exact || tile->owed);
    }
    int status = code_chosen(drafter, is_exact, wire_bytes, err);
    if (status < 0)
        return status;
    if (is_exact && *wire_bytes)
        allowance_demand(allowance, novel_pixels, *wire_bytes);
    bool fits = drafter->terms.whole || (double)*wire_bytes <= allowance_for_change(allowance);
    if (!fits || (is_exact && allowance->overdrawn))
        return ledger_undo(&drafter->ledger, err);
    settle_chosen(drafter, is_exact);
    return 1;
}

/* Returns 1 if what has just changed is coded or covered, and 0 if it is left owed. */
static int send_change(struct drafter *drafter, int64_t now_us, size_t *wire_bytes,
                       struct error *err)
{
    struct allowance *allowance = &drafter->allowance;
    int novel_pixels = observe(drafter, now_us);
    if (allowance->overdrawn) {
        allowance_demand(allowance, novel_pixels, 0);
    } else {
        film_map_forget(&drafter->map);
        int status = try_change(drafter, novel_pixels, wire_bytes, err);
        if (status != 0)
            return status;
    }
    /* One whole frame may hold the link for so long that the next does not seem to follow it. */
    bool eager = drafter->starts || (drafter->terms.whole && allowance->step.frames > 1);
    if (allowance->overdrawn && drafter->lossy)
        film_map_follow(&drafter->map, now_us, eager);
    find_owed(drafter, now_us);
    return allowance->overdrawn ? try_change(drafter, novel_pixels, wire_bytes, err) : 0;
}

static bool any_tile(const struct drafter *drafter, bool (*test)(const struct map_tile *))
{
    for (int i = 0; i < drafter->map.count; i++) {
        if (test(&drafter->map.tiles[i]))
            return true;
    }
    return false;
}

static bool is_owed(const struct map_tile *tile)
{
    return tile->owed;
}

static bool is_inexact(const struct map_tile *tile)
{
    return tile->owed || tile_is_covered(tile);
}

static bool needs_lossy(const struct map_tile *tile)
{
    return tile->repaint && tile_is_covered(tile);
}

/* `wire_bytes` is the size of what is staged so far, and then of all. */
static int send_pieces(struct drafter *drafter, const struct draft_step *step, bool change_is_owed,
                       size_t *wire_bytes, struct error *err)
{
    struct allowance *allowance = &drafter->allowance;
    double bytes = allowance_for_pieces(allowance, film_is_playing(&drafter->map, step->now_us),
                                        any_tile(drafter, is_owed));
    if (step->is_last) {
        film_map_forget(&drafter->map);
        bytes = INFINITY;
    }
    size_t change_bytes = change_is_owed ? 0 : *wire_bytes;
    int status = pieces_choose(&drafter->map, step->now_us, bytes, &drafter->chosen, err);
    if (status == 0 && (change_is_owed || (bytes > 0 && tile_set_any(&drafter->chosen)))) {
        status = ledger_retract(&drafter->ledger, err);
        if (status == 0)
            status = code_chosen(drafter, true, wire_bytes, err);
        settle_chosen(drafter, true);
    }
    allowance_spend(allowance, *wire_bytes,
                    *wire_bytes > change_bytes ? *wire_bytes - change_bytes : 0);
    return status;
}

/* Appends a draft message, if the client needs one. */
static int write_draft(struct drafter *drafter, int64_t now_us, struct error *err)
{
    int status = film_map_list_cover(&drafter->map, &drafter->cover, err);
    drafter->lossy_data.size = 0;
    struct draft draft = {.behind = any_tile(drafter, is_owed),
                          .cover = (struct rect *)drafter->cover.data,
                          .cover_count = (int)(drafter->cover.size / sizeof(struct rect)),
                          .data = drafter->lossy_data};
    if (status == 0 && any_tile(drafter, needs_lossy)) {
        struct lossy_order order = {&drafter->screen.picture, &drafter->map, now_us};
        order.bytes_per_s = allowance_for_film(&drafter->allowance);
        order.interval_us = drafter->allowance.film_interval_us;
        status = drafter->lossy->code(drafter->lossy, &order, &draft, err);
        drafter->lossy_data = draft.data;
    }
    for (int i = 0; i < drafter->map.count; i++)
        drafter->map.tiles[i].repaint = false;
    bool was_inexact = drafter->said_inexact;
    drafter->said_inexact = draft.behind || draft.cover_count;
    bool is_news = draft.codec || tile_set_any(&drafter->ledger.staged) ||
                   was_inexact != drafter->said_inexact;
    if (status < 0 || !is_news || !(was_inexact || drafter->said_inexact))
        return status;
    return message_draft(&drafter->messages, &draft, err);
}

int drafter_step(struct drafter *drafter, const struct draft_step *step, struct message *out,
                 struct error *err)
{
    size_t wire_bytes = 0;
    allowance_begin_step(&drafter->allowance, step);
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
        status = ledger_commit(&drafter->ledger, step->time_us, out, err);
    if (status < 0 || !has_picture)
        return status;
    status = bytes_append(&drafter->messages, out->data, out->size, err);
    *out = (struct message){drafter->messages.data, drafter->messages.size, out->literals_bytes};
    return status < 0 ? status : 1;
}

int64_t drafter_due_us(const struct drafter *drafter, bool has_new_frame)
{
    if (has_new_frame)
        return allowance_next_film_us(&drafter->allowance);
    if (!any_tile(drafter, is_inexact))
        return INT64_MAX;
    /* While film plays, pieces go along with its frames. */
    return drafter->map.played_us ? drafter->map.played_us + FILM_REST_US : 0;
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
