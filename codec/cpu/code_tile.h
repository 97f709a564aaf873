/* Codes tiles. The kernels of each engine include this after defining equal_bits, write_literals
 * and keep_tile_row, so that those inline. */
#pragma once

#include "codec/cpu/kernels.h"

struct tile_matches {
    struct matches rows[TILE_SIDE];
    uint64_t all; /* a bit for each pixel of a row */
};

static inline uint64_t moved_bits(const struct tile_job *job, struct motion_vector vector, int y,
                                  uint64_t inside)
{
    int old_y = job->tile.y + y + vector.dy;
    if (!inside || old_y < 0 || old_y >= job->old->height)
        return 0;
    return inside & equal_bits(pixels_row(job->now, job->tile.y + y) + job->tile.x,
                               pixels_row(job->old, old_y) + job->tile.x + vector.dx);
}

static inline uint64_t inside_bits(const struct tile_job *job, struct motion_vector vector)
{
    return bits_below(job->tile.width) &
           moved_columns_inside(job->tile.x, vector.dx, job->old->width);
}

/* The next tile has most likely moved with this one, so its rows are fetched meanwhile. */
static inline bool moved_whole(const struct tile_job *job, struct motion_vector vector)
{
    struct rect tile = job->tile;
    uint64_t all = bits_below(tile.width);
    if (inside_bits(job, vector) != all || tile.y + vector.dy < 0 ||
        tile.y + vector.dy + tile.height > job->old->height)
        return false;
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        const uint32_t *here = pixels_row(job->now, y) + tile.x;
        const uint32_t *there = pixels_row(job->old, y + vector.dy) + tile.x + vector.dx;
        if (all & ~equal_bits(here, there))
            return false;
        prefetch_tile_row(here + TILE_SIDE);
        prefetch_tile_row(there + TILE_SIDE);
    }
    return true;
}

/* Of a row that repeats, only a match throughout counts, and one pixel mostly rules that out. */
static inline uint64_t kept_bits(const uint32_t *row, const uint32_t *old, bool repeats)
{
    if (repeats && *row != *old) {
        __builtin_prefetch(old + TILE_SIDE, 0, 2);
        return 0;
    }
    prefetch_tile_row(old + TILE_SIDE);
    return equal_bits(row, old);
}

static inline void match_in_place(const struct tile_job *job, struct tile_matches *matches)
{
    struct rect tile = job->tile;
    uint64_t all = matches->all = bits_below(tile.width);
    for (int y = 0; y < tile.height; y++) {
        const uint32_t *row = pixels_row(job->now, tile.y + y) + tile.x;
        prefetch_tile_row(row + TILE_SIDE);
        struct matches found = {
            .above = all & equal_bits(row, pixels_row(job->now, tile.y + y - 1) + tile.x)};
        if (found.above != all)
            found.left = all & equal_bits(row, row - 1);
        if (job->old)
            found.kept =
                all & kept_bits(row, pixels_row(job->old, tile.y + y) + tile.x, found.above == all);
        matches->rows[y] = found;
    }
}

/* Takes the cheapest vector, the earliest of equals, if any beats having none. */
static inline struct motion_vector match_moved(const struct tile_job *job,
                                               struct tile_matches *matches)
{
    int best_cost = 0;
    for (int y = 0; y < job->tile.height; y++)
        best_cost += row_cost(matches->rows[y], matches->all);
    const struct motion_vector *best = NULL;
    for (int i = 0; i < job->vectors->count; i++) {
        const struct motion_vector *vector = &job->vectors->list[i];
        uint64_t inside = inside_bits(job, *vector);
        int cost = VECTOR_COST;
        for (int y = 0; y < job->tile.height && cost < best_cost; y++) {
            struct matches row = matches->rows[y];
            if (row_matches_throughout(row, matches->all))
                continue;
            row.moved = moved_bits(job, *vector, y, inside);
            cost += row_cost(row, matches->all);
        }
        if (cost < best_cost) {
            best_cost = cost;
            best = vector;
        }
    }
    if (!best)
        return (struct motion_vector){0, 0};
    for (int y = 0; y < job->tile.height; y++)
        matches->rows[y].moved = moved_bits(job, *best, y, inside_bits(job, *best));
    return *best;
}

static inline void write_tile(const struct tile_job *job, const struct tile_matches *matches,
                              struct tile_output *out)
{
    struct rect tile = job->tile;
    struct matches whole = {0};
    for (int y = 0; y < tile.height; y++) {
        whole.above |= (uint64_t)(matches->rows[y].above == matches->all) << y;
        whole.kept |= (uint64_t)(matches->rows[y].kept == matches->all) << y;
        whole.moved |= (uint64_t)(matches->rows[y].moved == matches->all) << y;
    }
    uint8_t *runs = out->runs, *literals = out->literals;
    for (int y = 0; y < tile.height;) {
        if (matches_any(whole) >> y & 1) {
            y = rows_write_run(whole, y, tile.height, runs++);
            continue;
        }
        struct matches row = matches->rows[y];
        runs += row_write_runs(row, tile.width, runs);
        literals = write_literals(literals, pixels_row(job->now, tile.y + y) + tile.x,
                                  matches->all & ~matches_any(row));
        y++;
    }
    out->runs = runs;
    out->literals = literals;
}

static void code_tile(const struct tile_job *job, struct tile_output *out)
{
    int vector_count = job->old ? job->vectors->count : 0;
    for (int i = 0; i < vector_count; i++) {
        if (moved_whole(job, job->vectors->list[i])) {
            out->vector = job->vectors->list[i];
            *out->runs++ = RUN_ROWS_MOVED << RUN_LENGTH_BITS | RUN_TO_END;
            return;
        }
    }
    struct tile_matches matches;
    match_in_place(job, &matches);
    out->vector = vector_count ? match_moved(job, &matches) : (struct motion_vector){0, 0};
    write_tile(job, &matches, out);
}

static void code_key_row(const struct key_row *given)
{
    struct key_row row = *given;
    struct key_tile *tile = row.tiles;
    for (int x = 0; x < row.width; x += TILE_SIDE, tile++) {
        prefetch_tile_row(row.upcoming + x);
        keep_tile_row(row.kept + x, row.pixels + x);
        int width = min_int(row.width - x, TILE_SIDE);
        uint64_t all = bits_below(width);
        struct matches found = {.above = all & equal_bits(row.pixels + x, row.above + x)};
        if (found.above == all) {
            tile->repeats |= (uint64_t)1 << row.y;
            continue;
        }
        found.left = all & equal_bits(row.pixels + x, row.pixels + x - 1);
        key_tile_catch_up(tile, row.y, row.height);
        tile->rows_written++;
        tile->out.runs += row_write_runs(found, width, tile->out.runs);
        tile->out.literals =
            write_literals(tile->out.literals, row.pixels + x, all & ~matches_any(found));
    }
}

ALWAYS_INLINE void set_tile_kernels(struct cpu_kernels *kernels)
{
    kernels->code_tile = code_tile;
    kernels->code_key_row = code_key_row;
}
