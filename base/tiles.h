/* Pictures are compared and coded in square tiles, numbered in raster order. */
#pragma once

#include "base/error.h"
#include "base/rect.h"

#define TILE_SIDE 64

PORTABLE int tiles_across(int pixels)
{
    return divide_up(pixels, TILE_SIDE);
}

/* Tiles at the right and bottom edges are cut to the picture. */
PORTABLE struct rect tile_rect(int index, int picture_width, int picture_height)
{
    int columns = tiles_across(picture_width);
    struct rect tile = {index % columns * TILE_SIDE, index / columns * TILE_SIDE, 0, 0};
    tile.width = min_int(TILE_SIDE, picture_width - tile.x);
    tile.height = min_int(TILE_SIDE, picture_height - tile.y);
    return tile;
}

/* Some of a picture's tiles. A zeroed struct is an empty set, ready to resize or free. */
struct tile_set {
    int width, height; /* of the picture, in pixels */
    int columns, rows, count;
    uint8_t *marks; /* 0 or 1 for each tile */
};

/* Leaves no tile marked. */
int tile_set_resize(struct tile_set *set, int width, int height, struct error *err);
void tile_set_free(struct tile_set *set);

void tile_set_fill(struct tile_set *set, bool marked);

/* Marks every tile that `area` touches. It may reach outside the picture. */
void tile_set_mark(struct tile_set *set, struct rect area);

bool tile_set_any(const struct tile_set *set);
bool tile_set_any_in_row(const struct tile_set *set, int row);
/* `area` must lie within the picture. */
bool tile_set_any_in(const struct tile_set *set, struct rect area);

/* The pixels of one row of tiles, from its first marked tile to its last. */
struct rect tile_set_row_bounds(const struct tile_set *set, int row);

/* How many of `total` tiles are marked. NULL stands for all of them. */
int tile_set_marked(const struct tile_set *set, int total);

/* Marked tiles that lie side by side. */
struct tile_span {
    int first, end; /* columns */
};

/* Moves a span, which starts zeroed, to the next one in that row. NULL stands for all `columns`. */
bool tile_set_next_span(const struct tile_set *set, int row, int columns, struct tile_span *span);

/* `stamps` has a number for each tile. The first sets those of the marked tiles; the second marks
 * exactly the tiles whose number is above `stamp`. */
void tile_set_stamp(const struct tile_set *set, uint64_t *stamps, uint64_t stamp);
void tile_set_mark_later(struct tile_set *set, const uint64_t *stamps, uint64_t stamp);
