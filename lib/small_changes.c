#include "lib/small_changes.h"

#include <stdlib.h>
#include <string.h>

#define GROUP_COLUMNS 2
#define GROUP_ROWS 3
#define COPY_COUNT 16

struct tile_copy {
    int tile;
    uint64_t seq; /* of the change that left it so */
    uint32_t pixels[TILE_SIDE * TILE_SIDE];
};

struct comparison {
    struct small_changes *changes;
    const struct surface *surface;
    const struct stored_picture *earlier;
    uint64_t earlier_seq;

    struct small_change change;
    int contrast_gain;
    bool is_known; /* what all of its tiles were before */
};

void small_changes_release(struct small_changes *changes)
{
    tile_set_free(&changes->tiles);
    free(changes->tile_seqs);
    free(changes->copies);
    *changes = (struct small_changes){0};
}

static struct pixels tile_pixels(uint32_t *pixels, struct rect place)
{
    return (struct pixels){(uint8_t *)pixels, TILE_SIDE * sizeof *pixels, place.width,
                           place.height};
}

static uint64_t hash_of(int x, int y, uint32_t colour)
{
    uint64_t hash = ((uint64_t)x << 48 | (uint64_t)y << 32 | colour) * 0x9e3779b97f4a7c15;
    return (hash ^ hash >> 32) * 0x9e3779b97f4a7c15;
}

static int distance_of(uint32_t a, uint32_t b)
{
    int sum = 0;
    for (int shift = 0; shift < 24; shift += 8)
        sum += abs((int)(a >> shift & 0xff) - (int)(b >> shift & 0xff));
    return sum;
}

static void compare_row(struct comparison *comparison, struct rect row, const uint32_t *before,
                        const uint32_t *after)
{
    struct small_change *change = &comparison->change;
    int first = 0, end = row.width;
    while (first < end && before[first] == after[first])
        first++;
    while (first < end && before[end - 1] == after[end - 1])
        end--;
    change->box = rect_union(change->box, (struct rect){row.x + first, row.y, end - first, 1});
    uint32_t beside = after[first > 0 ? first - 1 : min_int(end, row.width - 1)];
    for (int i = first; i < end; i++) {
        change->pixel_count += before[i] != after[i];
        change->signature ^=
            hash_of(row.x + i, row.y, before[i]) ^ hash_of(row.x + i, row.y, after[i]);
        comparison->contrast_gain += distance_of(after[i], beside) - distance_of(before[i], beside);
    }
}

/* The tile's own, or else the oldest. */
static struct tile_copy *copy_for(struct small_changes *changes, int tile)
{
    for (int i = 0; i < COPY_COUNT; i++) {
        if (changes->copies[i].seq && changes->copies[i].tile == tile)
            return &changes->copies[i];
    }
    struct tile_copy *copy = &changes->copies[changes->next_copy];
    changes->next_copy = (changes->next_copy + 1) % COPY_COUNT;
    copy->tile = tile;
    copy->seq = 0;
    return copy;
}

static int compare_tile(struct comparison *comparison, int tile, struct error *err)
{
    const struct surface *surface = comparison->surface;
    struct rect place = tile_rect(tile, surface->picture.width, surface->picture.height);
    struct tile_copy *copy = copy_for(comparison->changes, tile);
    uint64_t before_seq = comparison->changes->tile_seqs[tile];
    if (before_seq > comparison->change.before_seq)
        comparison->change.before_seq = before_seq;
    struct engine *engine = surface->engine;
    uint32_t before[TILE_SIDE * TILE_SIDE];
    struct pixels then = tile_pixels(before, place), now = tile_pixels(copy->pixels, place);
    struct pixels shown = pixels_crop(&surface->picture, place);
    int status = 0;
    if (copy->seq == before_seq)
        memcpy(before, copy->pixels, sizeof before);
    else if (before_seq <= comparison->earlier_seq)
        status = stored_picture_read_tile(comparison->earlier, engine, tile, &then, err);
    else
        comparison->is_known = false;
    if (status == 0)
        status = engine->ops->read(engine, &shown, &now, err);
    copy->seq = status == 0 ? surface->tile_seqs[tile] : 0;
    for (int y = 0; y < place.height && status == 0 && comparison->is_known; y++)
        compare_row(comparison, (struct rect){place.x, place.y + y, place.width, 1},
                    before + y * TILE_SIDE, copy->pixels + y * TILE_SIDE);
    return status;
}

static bool is_marked(const struct tile_set *tiles, int column, int row)
{
    return column >= 0 && column < tiles->columns && row >= 0 && row < tiles->rows &&
           tiles->marks[row * tiles->columns + column];
}

/* The small rectangle of marked tiles with that corner and no marked neighbour, or an empty one. */
static struct rect group_at(const struct tile_set *tiles, int column, int row)
{
    if (!is_marked(tiles, column, row))
        return (struct rect){0};
    struct rect group = {column, row, 1, 1};
    while (group.width < GROUP_COLUMNS && is_marked(tiles, column + group.width, row))
        group.width++;
    while (group.height < GROUP_ROWS && is_marked(tiles, column, row + group.height))
        group.height++;
    for (int y = row - 1; y <= row + group.height; y++) {
        for (int x = column - 1; x <= column + group.width; x++) {
            if (is_marked(tiles, x, y) != rect_contains(group, (struct rect){x, y, 1, 1}))
                return (struct rect){0};
        }
    }
    return group;
}

static int compare_group(struct comparison comparison, struct rect group, struct error *err)
{
    struct small_changes *changes = comparison.changes;
    int status = 0;
    for (int y = group.y; y < group.y + group.height; y++) {
        for (int x = group.x; x < group.x + group.width && status == 0; x++)
            status = compare_tile(&comparison, y * changes->tiles.columns + x, err);
    }
    comparison.change.stands_out = comparison.contrast_gain > 0;
    if (status == 0 && comparison.is_known)
        changes->list[changes->count++] = comparison.change;
    return status;
}

static int start(struct small_changes *changes, const struct pixels *picture, struct error *err)
{
    small_changes_release(changes);
    int status = tile_set_resize(&changes->tiles, picture->width, picture->height, err);
    if (status < 0)
        return status;
    changes->tile_seqs = calloc((size_t)changes->tiles.count, sizeof *changes->tile_seqs);
    changes->copies = calloc(COPY_COUNT, sizeof *changes->copies);
    return changes->tile_seqs && changes->copies ? 0 : error_no_memory(err);
}

int small_changes_update(struct small_changes *changes, const struct surface *surface,
                         const struct stored_picture *earlier, uint64_t earlier_seq,
                         struct error *err)
{
    const struct pixels *picture = &surface->picture;
    struct tile_set *tiles = &changes->tiles;
    bool goes_on =
        changes->seq && tiles->width == picture->width && tiles->height == picture->height;
    int status = goes_on ? 0 : start(changes, picture, err);
    if (status < 0)
        return status;
    tile_set_mark_later(tiles, surface->tile_seqs, changes->seq);
    changes->count = 0;
    struct comparison comparison = {changes, surface, earlier,
                                    stored_picture_is_of(earlier, picture) ? earlier_seq : 0,
                                    .is_known = true};
    int groups = 0;
    for (int i = 0; goes_on && i < tiles->count && groups < SMALL_CHANGES_MAX && status == 0; i++) {
        struct rect group = group_at(tiles, i % tiles->columns, i / tiles->columns);
        if (!rect_is_empty(group)) {
            groups++;
            status = compare_group(comparison, group, err);
        }
    }
    memcpy(changes->tile_seqs, surface->tile_seqs, (size_t)tiles->count * sizeof(uint64_t));
    changes->seq = surface->seq;
    return status;
}
