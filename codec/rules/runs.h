/* How every engine turns the matches of a tile into runs, so that all write the same bytes. */
#pragma once

#include "base/bits.h"
#include "base/tiles.h"
#include "codec/engine.h"
#include "codec/format.h"

#define TILE_PIXELS (TILE_SIDE * TILE_SIDE)
#define TILE_MAX_RUNS_BYTES TILE_PIXELS
#define TILE_MAX_LITERALS_BYTES (TILE_PIXELS * LITERAL_BYTES)

/* What a vector must save before a tile takes it, in the units of row_cost. */
#define VECTOR_COST 4

/* For each pixel of a tile row, whether that kind of run could make it. No bit is set past the row.
 * The same struct describes a whole tile, with a bit for each row that matches throughout. */
struct matches {
    uint64_t left, above, kept, moved;
};

PORTABLE uint64_t matches_any(struct matches matches)
{
    return matches.left | matches.above | matches.kept | matches.moved;
}

/* `all` has a bit for each pixel of the row. */
PORTABLE bool row_matches_throughout(struct matches row, uint64_t all)
{
    return row.above == all || row.kept == all || row.moved == all;
}

/* A guess at the row's size after gzip, to choose between vectors. */
PORTABLE int row_cost(struct matches row, uint64_t all)
{
    if (row_matches_throughout(row, all))
        return 0;
    uint64_t edges = all & ~(row.left | row.kept | row.moved);
    return 2 + bits_count(edges) + 2 * bits_count(edges & ~row.above);
}

/* Which pixels of a tile row starting at `x` have a source within the picture. */
PORTABLE uint64_t moved_columns_inside(int x, int dx, int picture_width)
{
    return bits_below(picture_width - x - dx) & ~bits_below(-x - dx);
}

/* Orders runs by length, then by kind. */
PORTABLE int run_rank(uint64_t matching, int at, enum run_kind kind)
{
    return bits_lowest(~matching >> at) << 3 | (int)kind;
}

/* Writes the run of that rank which starts at `at`, and returns where it ends. */
PORTABLE int run_write(int rank, int at, int end, uint8_t *out)
{
    int length = rank >> 3;
    bool to_end = at + length >= end;
    length = min_int(length, RUN_MAX_LENGTH);
    *out = (uint8_t)((rank & 7) << RUN_LENGTH_BITS | (to_end ? RUN_TO_END : length));
    return to_end ? end : at + length;
}

/* Covers a row with the longest runs, and returns how many. A pixel is a literal only if nothing
 * matches it, so the literals can be written from the masks alone. */
PORTABLE int row_write_runs(struct matches row, int width, uint8_t *out)
{
    uint64_t literals = bits_below(width) & ~matches_any(row);
    int count = 0;
    for (int x = 0; x < width;) {
        int rank = max_int(run_rank(row.left, x, RUN_LEFT), run_rank(row.above, x, RUN_ABOVE));
        int other = run_rank(literals, x, RUN_LITERAL);
        if (row.kept | row.moved)
            other = max_int(
                other, max_int(run_rank(row.kept, x, RUN_KEPT), run_rank(row.moved, x, RUN_MOVED)));
        x = run_write(max_int(rank, other), x, width, &out[count++]);
    }
    return count;
}

/* Writes the longest run of whole rows from row `y`, which must match throughout. Returns its end.
 */
PORTABLE int rows_write_run(struct matches rows, int y, int height, uint8_t *out)
{
    int rank =
        max_int(run_rank(rows.kept, y, RUN_ROWS_KEPT), run_rank(rows.moved, y, RUN_ROWS_MOVED));
    return run_write(max_int(rank, run_rank(rows.above, y, RUN_ROWS_ABOVE)), y, height, out);
}

/* The three bytes of a literal, lowest first. */
PORTABLE uint32_t literal_of(uint32_t pixel, uint32_t left)
{
    uint32_t green = (pixel >> 8) - (left >> 8);
    uint32_t blue = pixel - left - green;
    uint32_t red = (pixel >> 16) - (left >> 16) - green;
    return (blue & 0xff) | (green & 0xff) << 8 | (red & 0xff) << 16;
}

PORTABLE void tile_record_write(uint8_t *out, int gap, struct motion_vector vector)
{
    uint16_t fields[3] = {(uint16_t)gap, (uint16_t)vector.dx, (uint16_t)vector.dy};
    for (int i = 0; i < 3; i++) {
        out[2 * i] = (uint8_t)fields[i];
        out[2 * i + 1] = (uint8_t)(fields[i] >> 8);
    }
}
