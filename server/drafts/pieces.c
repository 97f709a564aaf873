#include "server/drafts/pieces.h"

#include <math.h>
#include <stdlib.h>

#define TILE_BYTES 16
#define BYTES_PER_NOVEL_PIXEL 1.5
#define AGE_STEP_US (50.0 * US_PER_MS)
#define AFTER_ALL_STALE 1e9

static double bytes_of(const struct map_tile *tile)
{
    double uncovered =
        1 - (double)tile->wanted.box.width * tile->wanted.box.height / (TILE_SIDE * TILE_SIDE);
    return TILE_BYTES + BYTES_PER_NOVEL_PIXEL * tile->change.novel_pixels * uncovered;
}

static double rank_of(const struct map_tile *tile, int64_t now_us)
{
    if (tile->stale)
        return bytes_of(tile) / (1 + (double)(now_us - tile->stale_us) / AGE_STEP_US);
    return tile_can_sharpen(tile) ? AFTER_ALL_STALE + bytes_of(tile) : INFINITY;
}

struct ranked {
    double rank;
    int index;
};

static int by_rank(const void *a, const void *b)
{
    const struct ranked *first = a, *second = b;
    return first->rank == second->rank  ? first->index - second->index
           : first->rank < second->rank ? -1
                                        : 1;
}

int pieces_choose(const struct video_map *map, int64_t now_us, double bytes, struct tile_set *out,
                  struct error *err)
{
    struct ranked *order = calloc((size_t)map->count, sizeof *order);
    if (!order)
        return error_no_memory(err);
    size_t count = 0;
    for (int i = 0; i < map->count; i++) {
        order[count] = (struct ranked){rank_of(&map->tiles[i], now_us), i};
        count += isfinite(order[count].rank) ? 1 : 0;
    }
    qsort(order, count, sizeof *order, by_rank);
    tile_set_fill(out, false);
    for (size_t i = 0; i < count; i++) {
        bytes -= bytes_of(&map->tiles[order[i].index]);
        if (i > 0 && bytes < 0)
            break;
        out->marks[order[i].index] = 1;
    }
    free(order);
    return 0;
}
