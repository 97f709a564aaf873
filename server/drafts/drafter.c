#include "server/drafts/drafter.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "server/drafts/lossy_layer.h"
#include "server/drafts/observer.h"
#include "server/drafts/reference.h"

/* A rough picture that has stood so long is no frame of a drag or a scroll. */
#define ROUGH_REST_US (50 * US_PER_MS)

struct drafter {
    struct draft_options options;
    uint64_t version;
    struct tile_set unknown; /* to us, of the picture that the client began with; if it had one */

    /* Of one size of picture: */
    struct observer observer;
    bool starts; /* no step has been made yet */
    bool client_has_picture;
    struct video_map map;
    struct reference reference;
    struct lossy_layer lossy;
    struct tile_set chosen;
    bool said_behind; /* these two are as in the last draft message */
    struct bytes cover;

    struct rate_control rate_control;
    size_t wire_bytes; /* of what is staged */
    struct bytes earlier_cover, messages;
};

struct drafter *drafter_new(struct draft_options options, struct client_picture picture)
{
    struct drafter *drafter = calloc(1, sizeof *drafter);
    if (!drafter)
        return NULL;
    drafter->options = drafter->lossy.options = options;
    drafter->rate_control.codec = options.codec;
    drafter->version = picture.version;
    if (!picture.version)
        return drafter;
    if (tile_set_resize(&drafter->unknown, picture.width, picture.height, &(struct error){0}) < 0) {
        drafter_free(drafter);
        return NULL;
    }
    if (picture.stale)
        memcpy(drafter->unknown.marks, picture.stale->marks, (size_t)drafter->unknown.count);
    return drafter;
}

static void drop_pictures(struct drafter *drafter)
{
    observer_release(&drafter->observer);
    tile_set_free(&drafter->chosen);
    video_map_free(&drafter->map);
    reference_release(&drafter->reference);
    lossy_layer_release(&drafter->lossy);
}

void drafter_free(struct drafter *drafter)
{
    if (!drafter)
        return;
    drop_pictures(drafter);
    tile_set_free(&drafter->unknown);
    bytes_free(&drafter->cover);
    bytes_free(&drafter->earlier_cover);
    bytes_free(&drafter->messages);
    free(drafter);
}

static int resize(struct drafter *drafter, int width, int height, struct error *err)
{
    const struct tile_set *unknown = &drafter->unknown;
    drafter->client_has_picture =
        !drafter->map.tiles && unknown->width == width && unknown->height == height;
    drafter->starts = true;
    drafter->said_behind = false;
    drafter->cover.size = 0;
    drop_pictures(drafter);
    int status;
    if ((status = observer_open(&drafter->observer, width, height, err)) < 0 ||
        (status = tile_set_resize(&drafter->chosen, width, height, err)) < 0)
        return status;
    if (drafter->client_has_picture)
        memcpy(drafter->observer.taken.marks, unknown->marks, (size_t)unknown->count);
    return video_map_init(&drafter->map, width, height, err);
}

int drafter_take(struct drafter *drafter, struct view *view, struct error *err)
{
    bool resized = !pixels_same_size(&view->picture, &drafter->observer.screen);
    int status = resized ? resize(drafter, view->picture.width, view->picture.height, err) : 0;
    if (status == 0)
        status = observer_take(&drafter->observer, view,
                               view_tiles_after_version(view, drafter->version), resized, err);
    drafter->version = view->version;
    return status;
}

static int start(struct drafter *drafter, struct error *err)
{
    struct observer *observer = &drafter->observer;
    if (!drafter->client_has_picture)
        tile_set_fill(&observer->taken, true);
    int status = reference_open(&drafter->reference, &observer->screen,
                                drafter->client_has_picture ? &observer->taken : NULL, err);
    if (status == 0)
        pixels_copy(&observer->before, &drafter->reference.held, pixels_bounds(&observer->before));
    return status;
}

static bool can_draft(const struct drafter *drafter)
{
    const struct pixels *screen = &drafter->observer.screen;
    return max_int(screen->width, screen->height) <= VP8_MAX_SIDE;
}

/* What stays covered when a tile is sent. A stale one gets up to date, and any other sharp. */
static struct patch cover_after(const struct map_tile *tile)
{
    if (tile_has_video(tile))
        return tile->stale ? tile->cover : tile->wanted;
    return tile->stale ? tile->rough : (struct patch){0};
}

static void settle(struct map_tile *tile)
{
    tile->cover = cover_after(tile);
    tile->rough = tile->stale ? tile->rough : (struct patch){0};
    tile->stale = false;
    if (!tile_is_covered(tile))
        tile->change = (struct tile_change){0};
}

static void find_stale(struct drafter *drafter, int64_t now_us)
{
    for (struct map_tile *tile = drafter->map.tiles; tile < drafter->map.tiles + drafter->map.count;
         tile++) {
        if (!tile->repaint)
            continue;
        tile->stale_us = tile->stale ? tile->stale_us : now_us;
        tile->stale = true;
        struct patch cover = cover_after(tile);
        if (!reference_differs(&drafter->reference, &drafter->observer.screen, tile, &cover))
            settle(tile);
    }
}

static void stage(struct drafter *drafter, int index)
{
    struct patch cover = cover_after(&drafter->map.tiles[index]);
    reference_stage(&drafter->reference, &drafter->observer.screen, index, &cover);
}

/* Codes the stale tiles as one message, which keeps a scroll cheap: all, or only the fresh ones. */
static int code_stale(struct drafter *drafter, bool all, struct error *err)
{
    for (int i = 0; i < drafter->map.count; i++) {
        if (drafter->map.tiles[i].stale && (all || drafter->map.tiles[i].fresh))
            stage(drafter, i);
    }
    return reference_code(&drafter->reference, &drafter->wire_bytes, err);
}

static void accept_staged(struct drafter *drafter)
{
    for (int i = 0; i < drafter->map.count; i++) {
        if (drafter->reference.staged.marks[i])
            settle(&drafter->map.tiles[i]);
    }
}

static int drop_staged(struct drafter *drafter, struct error *err)
{
    drafter->wire_bytes = 0;
    return reference_undo(&drafter->reference, err);
}

static void follow_video(struct drafter *drafter, const struct draft_step *step)
{
    /* A skipped frame counts too. A recording has no rough pictures to begin a video with. */
    int streak = VIDEO_STREAK - (step->frames > 1);
    if (drafter->options.whole)
        streak = drafter->starts ? 1 : streak - 1;
    if (drafter->rate_control.congested && can_draft(drafter))
        video_map_follow(&drafter->map, step->now_us, streak);
    else
        video_map_forget(&drafter->map);
}

/* Codes what has just changed, but for video. There is none until the link is congested. */
static int code_change(struct drafter *drafter, const struct draft_step *step, struct error *err)
{
    struct rate_control *control = &drafter->rate_control;
    struct video_map *map = &drafter->map;
    int novel_pixels = observer_step(&drafter->observer, drafter->reference.engine, step, map);
    bool was_congested = control->congested;
    follow_video(drafter, step);
    find_stale(drafter, step->now_us);
    int status = code_stale(drafter, false, err);
    rate_demand(control, novel_pixels, map->played_us ? 0 : drafter->wire_bytes);
    if (status < 0 || control->congested == was_congested)
        return status;
    follow_video(drafter, step);
    if (!map->played_us || (status = drop_staged(drafter, err)) < 0)
        return status;
    find_stale(drafter, step->now_us);
    return code_stale(drafter, false, err);
}

static bool has_stale_photograph(const struct map_tile *tile)
{
    return tile->stale && !tile_has_video(tile) && !tile_is_rough(tile) &&
           !rect_is_empty(tile->cost.photograph.box);
}

/* Covers the photographs among the stale tiles, if they would take long. Returns whether it has. */
static bool cover_photographs(struct drafter *drafter, const struct draft_step *step)
{
    struct video_map *map = &drafter->map;
    double bytes = 0;
    for (int i = 0; i < map->count; i++)
        bytes += has_stale_photograph(&map->tiles[i]) ? map->tiles[i].cost.photograph_bytes : 0;
    if (step->may_be_fast || !can_draft(drafter) ||
        bytes <= fmax(rate_for_photographs(&drafter->rate_control),
                      lossy_layer_overhead_bytes(&drafter->lossy, map)))
        return false;
    for (struct map_tile *tile = map->tiles; tile < map->tiles + map->count; tile++) {
        if (!has_stale_photograph(tile))
            continue;
        tile->rough = tile->cost.photograph;
        tile->cover = tile_is_covered(tile)
                          ? (struct patch){rect_union(tile->cover.box, tile->rough.box)}
                          : tile->rough;
        tile->repaint = true;
    }
    return true;
}

/* Returns 1 if the change is staged whole, perhaps with rough photographs; 0 if it is stale. */
static int send_change(struct drafter *drafter, const struct draft_step *step, struct error *err)
{
    const struct rate_control *control = &drafter->rate_control;
    int status = code_change(drafter, step, err);
    if (status < 0)
        return status;
    if (!drafter->options.whole && (double)drafter->wire_bytes > rate_for_photographs(control))
        tile_costs_read(&drafter->map, &drafter->observer.screen, &drafter->reference.coded,
                        drafter->wire_bytes);
    if (cover_photographs(drafter, step)) {
        if ((status = drop_staged(drafter, err)) < 0)
            return status;
        find_stale(drafter, step->now_us);
        if ((status = code_stale(drafter, true, err)) < 0)
            return status;
    }
    if (!drafter->options.whole &&
        (double)drafter->wire_bytes > rate_for_whole(control, &drafter->map))
        return drop_staged(drafter, err);
    accept_staged(drafter);
    return 1;
}

/* Old text must not stand between new tiles. But what goes on changing would only flicker. */
static bool needs_blanking(const struct map_tile *tile, int64_t now_us)
{
    return tile->stale && !tile->blank &&
           (tile->streak < VIDEO_STREAK || now_us >= tile->changed_us + VIDEO_REST_US);
}

/* Adds tiles worth about `bytes` to what is staged, and blanks the stale ones that are left. */
static int send_pieces(struct drafter *drafter, int64_t now_us, double bytes, struct error *err)
{
    struct reference *reference = &drafter->reference;
    int status = rate_choose_pieces(&drafter->map, now_us, bytes, &drafter->chosen, err);
    if (status < 0 || !tile_set_any(&drafter->chosen))
        return status;
    if (tile_set_any(&reference->staged) && (status = reference_retract(reference, err)) < 0)
        return status;
    for (int i = 0; i < drafter->map.count; i++) {
        struct map_tile *tile = &drafter->map.tiles[i];
        if (drafter->chosen.marks[i]) {
            stage(drafter, i);
            settle(tile);
        } else if (needs_blanking(tile, now_us)) {
            stage(drafter, i);
            reference_blank(reference, &drafter->observer.screen, tile->cost.box);
            tile->cover = cover_after(tile);
            tile->blank = true;
        }
    }
    return reference_code(reference, &drafter->wire_bytes, err);
}

/* What is stale comes first, then a finer lossy picture, and then exact pixels under the cover. */
static int send_rest(struct drafter *drafter, const struct draft_step *step, bool change_is_stale,
                     struct draft *draft, struct error *err)
{
    struct rate_control *control = &drafter->rate_control;
    struct video_map *map = &drafter->map;
    bool video_plays = video_is_playing(map, step->now_us);
    /* Each JPEG of a video would repeat the photographs that are still rough. */
    bool is_urgent = video_map_any(map, tile_is_stale) ||
                     (drafter->options.codec == DRAFT_JPEG && video_map_any(map, tile_is_rough));
    double bytes = rate_for_pieces(control, video_plays, is_urgent);
    int status = 0;
    if (step->is_last) {
        video_map_forget(map);
        bytes = INFINITY;
    } else if (!video_plays && !drafter->options.whole && !video_map_any(map, tile_is_stale)) {
        bool rests = step->now_us >= drafter->lossy.changed_us + ROUGH_REST_US &&
                     !video_map_any(map, tile_needs_repainting);
        if (rests)
            status = lossy_layer_refine(&drafter->lossy, &drafter->observer.screen, map, control,
                                        draft, err);
        bytes = rests && !draft->codec ? bytes : 0;
    }
    size_t change_bytes = drafter->wire_bytes;
    if (status == 0 && (bytes > 0 || change_is_stale))
        status = send_pieces(drafter, step->now_us, bytes, err);
    size_t wire_bytes = drafter->wire_bytes;
    rate_spend(control, wire_bytes, wire_bytes > change_bytes ? wire_bytes - change_bytes : 0);
    return status;
}

/* Appends a draft message, if the client needs one. */
static int write_draft(struct drafter *drafter, struct draft *draft, struct error *err)
{
    struct bytes said = drafter->cover;
    drafter->cover = drafter->earlier_cover;
    drafter->earlier_cover = said;
    int status = video_map_list_cover(&drafter->map, &drafter->cover, err);
    draft->behind = video_map_any(&drafter->map, tile_is_stale);
    draft->cover = (struct rect *)drafter->cover.data;
    draft->cover_count = (int)(drafter->cover.size / sizeof(struct rect));
    bool has_changed = draft->codec || draft->behind != drafter->said_behind ||
                       said.size != drafter->cover.size ||
                       (said.size && memcmp(said.data, drafter->cover.data, said.size) != 0);
    drafter->said_behind = draft->behind;
    return status < 0 || !has_changed ? status : message_draft(&drafter->messages, draft, err);
}

static int make_messages(struct drafter *drafter, const struct draft_step *step, struct error *err)
{
    struct draft draft = {0};
    int status = send_change(drafter, step, err);
    if (status >= 0)
        status = send_rest(drafter, step, status == 0, &draft, err);
    if (status == 0 && !draft.codec)
        status = lossy_layer_repaint(&drafter->lossy, &drafter->observer.screen, &drafter->map,
                                     &drafter->rate_control, &draft, err);
    if (status == 0)
        status = write_draft(drafter, &draft, err);
    for (int i = 0; i < drafter->map.count; i++)
        drafter->map.tiles[i].repaint = false;
    if (!drafter->cover.size)
        lossy_layer_release(&drafter->lossy);
    return status;
}

int drafter_step(struct drafter *drafter, const struct draft_step *step, struct message *out,
                 struct error *err)
{
    rate_begin_step(&drafter->rate_control, step);
    drafter->messages.size = 0;
    int status = drafter->starts ? start(drafter, err) : 0;
    if (status == 0)
        status = make_messages(drafter, step, err);
    bool has_picture = drafter->starts || drafter->wire_bytes || drafter->messages.size;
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
        return rate_next_frame_us(&drafter->rate_control);
    /* While video plays, pieces go along with its frames. */
    if (drafter->map.played_us && (drafter->said_behind || drafter->cover.size))
        return drafter->map.played_us + VIDEO_REST_US;
    if (drafter->said_behind)
        return 0;
    return drafter->cover.size ? drafter->lossy.changed_us + ROUGH_REST_US : INT64_MAX;
}

uint64_t drafter_version(const struct drafter *drafter)
{
    return drafter->version;
}

bool drafter_is_exact(const struct drafter *drafter)
{
    return drafter->map.tiles && !drafter->starts && !drafter->said_behind &&
           !drafter->cover.size && !tile_set_any(&drafter->observer.taken);
}
