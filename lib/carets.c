#include "lib/carets.h"

#include <stdlib.h>

#define BLINK_MIN_US (150 * US_PER_MS)

#define HEIGHT_MIN 8
#define BAR_WIDTH_MAX 4
#define BLOCK_HEIGHT_MAX 48

void carets_release(struct carets *carets)
{
    small_changes_release(&carets->changes);
    free(carets->redrawn_us);
    *carets = (struct carets){0};
}

bool caret_is_bar(const struct caret *caret)
{
    return caret->place.width <= BAR_WIDTH_MAX;
}

/* Upright and solid. A few of its pixels may be of a letter of the same colour. */
static bool has_caret_shape(const struct small_change *change)
{
    struct rect box = change->box;
    return box.height >= HEIGHT_MIN && 4 * box.width <= 3 * box.height &&
           (box.width <= BAR_WIDTH_MAX || box.height <= BLOCK_HEIGHT_MAX) &&
           4 * change->pixel_count >= 3 * box.width * box.height;
}

/* Returns whether the caret accounts for a change at its place. A bar may fade in and out. A block
 * has two phases and no more, since the letter under it could change. */
static bool goes_on(struct caret *caret, const struct small_change *change, int64_t now_us)
{
    bool is_bar = caret_is_bar(caret);
    if (!is_bar && change->signature != caret->signature)
        return false;
    caret->changed_us = now_us;
    if (caret->blinks)
        return true;
    if (now_us > caret->began_us + BLINK_MAX_US)
        return false;
    if (is_bar && change->stands_out == caret->stands_out)
        return true;
    caret->blinks = now_us >= caret->began_us + BLINK_MIN_US;
    return caret->blinks;
}

static int tile_at(const struct tile_set *tiles, struct rect place)
{
    return place.y / TILE_SIDE * tiles->columns + place.x / TILE_SIDE;
}

/* Whether a caret that is not listed may have been drawn there, and gone off unseen. Not if a
 * listed one has blinked since. */
static bool may_hide_caret(const struct carets *carets, struct rect place, int64_t now_us)
{
    int64_t redrawn_us = carets->redrawn_us[tile_at(&carets->changes.tiles, place)];
    for (int i = 0; i < CARETS_MAX; i++) {
        if (carets->list[i].changed_us > redrawn_us)
            return false;
    }
    return now_us <= redrawn_us + BLINK_MAX_US;
}

/* A caret is drawn along with its text, so the first change of its own is that it goes off. One
 * that comes on in a new place has been put there. */
static struct caret begin(const struct carets *carets, const struct small_change *change,
                          int64_t now_us)
{
    struct rect box = change->box, last = carets->last_blinker;
    if (!has_caret_shape(change) || (change->stands_out && !may_hide_caret(carets, box, now_us)))
        return (struct caret){0};
    return (struct caret){
        .place = box,
        .blinks = !change->stands_out && box.width == last.width && box.height == last.height,
        .since_seq = change->before_seq,
        .began_us = now_us,
        .changed_us = now_us,
        .signature = change->signature,
        .stands_out = change->stands_out,
    };
}

/* An empty place if the change is no caret's. */
static struct caret caret_of(const struct carets *carets, const struct small_change *change,
                             int64_t now_us)
{
    for (int i = 0; i < CARETS_MAX; i++) {
        struct caret caret = carets->list[i];
        if (rect_equal(caret.place, change->box) && goes_on(&caret, change, now_us))
            return caret;
    }
    return begin(carets, change, now_us);
}

/* In place of the one that has been still for longest. */
static void add(struct carets *carets, struct caret caret)
{
    struct caret *stalest = carets->list;
    for (int i = 1; i < CARETS_MAX; i++) {
        if (carets->list[i].changed_us < stalest->changed_us)
            stalest = &carets->list[i];
    }
    *stalest = caret;
    if (caret.blinks)
        carets->last_blinker = caret.place;
    carets->redrawn_us[tile_at(&carets->changes.tiles, caret.place)] = 0;
}

static void take_changes(struct carets *carets, int64_t now_us)
{
    const struct small_changes *changes = &carets->changes;
    struct caret found[SMALL_CHANGES_MAX];
    for (int i = 0; i < changes->count; i++)
        found[i] = caret_of(carets, &changes->list[i], now_us);
    for (int i = 0; i < CARETS_MAX; i++) {
        struct rect place = carets->list[i].place;
        if (!rect_is_empty(place) && tile_set_any_in(&changes->tiles, place))
            carets->list[i] = (struct caret){0};
    }
    for (int i = 0; i < changes->tiles.count; i++) {
        if (changes->tiles.marks[i])
            carets->redrawn_us[i] = now_us;
    }
    for (int i = 0; i < changes->count; i++) {
        if (!rect_is_empty(found[i].place))
            add(carets, found[i]);
    }
}

int carets_update(struct carets *carets, const struct surface *surface,
                  const struct stored_picture *earlier, uint64_t earlier_seq, int64_t now_us,
                  struct error *err)
{
    const struct tile_set *tiles = &carets->changes.tiles;
    if (tiles->width != surface->picture.width || tiles->height != surface->picture.height) {
        carets_release(carets);
        carets->redrawn_us = calloc((size_t)surface->changed.count, sizeof *carets->redrawn_us);
    }
    if (!carets->redrawn_us)
        return error_no_memory(err);
    for (int i = 0; i < tiles->count && carets->unwatched; i++)
        carets->redrawn_us[i] = now_us;
    carets->unwatched = false;
    if (carets->changes.seq == surface->seq)
        return 0;
    int status = small_changes_update(&carets->changes, surface, earlier, earlier_seq, err);
    if (status < 0)
        carets_release(carets);
    else
        take_changes(carets, now_us);
    return status;
}

struct change caret_explain(const struct caret *caret, uint64_t seq, int64_t now_us)
{
    int64_t until_us = caret->began_us + BLINK_MAX_US;
    if (rect_is_empty(caret->place) || seq < caret->since_seq ||
        (!caret->blinks && now_us >= until_us))
        return (struct change){CHANGE_REAL};
    return (struct change){caret->blinks ? CHANGE_BLINK : CHANGE_IN_DOUBT, caret->changed_us,
                           until_us};
}

const struct caret *carets_at(const struct carets *carets, struct rect area)
{
    for (int i = 0; i < CARETS_MAX; i++) {
        if (!rect_is_empty(rect_intersect(carets->list[i].place, area)))
            return &carets->list[i];
    }
    return NULL;
}

struct change carets_explain(const struct carets *carets, const struct surface *surface,
                             struct rect area, uint64_t seq, int64_t now_us)
{
    struct change gravest = {CHANGE_NONE};
    for (int i = 0; i < surface->changed.count && gravest.kind != CHANGE_REAL; i++) {
        if (surface->tile_seqs[i] <= seq)
            continue;
        struct rect tile = tile_rect(i, surface->picture.width, surface->picture.height);
        if (rect_is_empty(rect_intersect(tile, area)))
            continue;
        const struct caret *caret = carets_at(carets, tile);
        struct change change =
            caret ? caret_explain(caret, seq, now_us) : (struct change){CHANGE_REAL};
        if (change.kind > gravest.kind)
            gravest = change;
    }
    return gravest;
}
