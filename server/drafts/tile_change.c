/* Tells video from text, within one tile. Video changes gently, and its pixels differ a little from
 * their neighbours. Text is flat, with steep edges. */
#include <string.h>

#include "server/drafts/video_map.h"

#define CELL_SIDE 4
#define CELLS (TILE_SIDE / CELL_SIDE)
#define GENTLE 24       /* the most that a channel may differ */
#define GRAINY_PIXELS 6 /* of a cell's 16 */
#define MOVING_PIXELS 9 /* that are grainy, in a cell where others change abruptly */
#define BUSY_PIXELS 15  /* all but noise and foliage have more that equal a neighbour */
#define NOISE_ROWS 4
#define VIDEO_CELLS 24  /* of a tile's 256 */
#define TEXT_PIXELS 150 /* novel, and not grainy: several letters */

/* One row of a cell. A test gives -1 for each pixel that passes. */
typedef int32_t quad __attribute__((vector_size(16)));
typedef uint8_t channels __attribute__((vector_size(16)));

struct cell {
    quad changed, abrupt;
    quad novel, grainy, likely; /* these count down */
    quad likely_rows[CELL_SIDE];
};

static inline quad quad_at(const struct pixels *pixels, int x, int y)
{
    quad four;
    memcpy(&four, pixels_row(pixels, y) + x, sizeof four);
    return four;
}

static inline quad is_near(quad a, quad b)
{
    channels is_less = (channels)((channels)a < (channels)b);
    channels distance = (((channels)a - (channels)b) ^ is_less) - is_less;
    return (quad)(distance > GENTLE) == 0;
}

static inline int count_of(quad passes)
{
    return -(passes[0] + passes[1] + passes[2] + passes[3]);
}

static inline struct cell read_cell(const struct pixels *now, const struct pixels *before, int x,
                                    int y)
{
    struct cell cell = {0};
    quad above = quad_at(now, x, y - 1);
    for (int row = 0; row < CELL_SIDE; row++) {
        quad here = quad_at(now, x, y + row), left = quad_at(now, x - 1, y + row);
        quad earlier = quad_at(before, x, y + row), changed = here != earlier;
        quad novel = changed & (here != left) & (here != above);
        quad grainy = novel & is_near(here, left) & is_near(here, above);
        quad is_gentle = is_near(here, earlier), likely = grainy | (changed & is_gentle);
        cell.changed |= changed;
        cell.abrupt |= ~is_gentle;
        cell.novel += novel;
        cell.grainy += grainy;
        cell.likely += likely;
        cell.likely_rows[row] = likely;
        above = here;
    }
    return cell;
}

static inline bool is_likely(const struct cell *cell)
{
    return count_of(cell->abrupt) ? count_of(cell->grainy) >= MOVING_PIXELS
                                  : count_of(cell->likely) >= GRAINY_PIXELS;
}

static struct rect box_of(const struct cell *cell, int x, int y)
{
    struct rect box = {0};
    for (int i = 0; i < CELL_SIDE * CELL_SIDE; i++) {
        if (cell->likely_rows[i / CELL_SIDE][i % CELL_SIDE])
            box = rect_union(box, (struct rect){x + i % CELL_SIDE, y + i / CELL_SIDE, 1, 1});
    }
    return box;
}

static bool is_costly(const struct pixels *now, const struct pixels *before, struct rect line)
{
    int novel = 0;
    for (int y = line.y; y < line.y + line.height; y++) {
        const uint32_t *row = pixels_row(now, y), *above = pixels_row(now, y - 1);
        for (int x = line.x; x < line.x + line.width; x++)
            novel +=
                row[x] != pixels_row(before, y)[x] && row[x] != row[x - 1] && row[x] != above[x];
    }
    return 4 * novel > line.width * line.height;
}

/* A cell that straddles the video's edge may have too few of its pixels to count. */
static struct rect widened(const struct pixels *now, const struct pixels *before, struct rect box,
                           struct rect tile)
{
    for (int step = 1; step < CELL_SIDE && !rect_is_empty(box); step++) {
        const struct rect lines[] = {{box.x - 1, box.y, 1, box.height},
                                     {box.x + box.width, box.y, 1, box.height},
                                     {box.x, box.y - 1, box.width, 1},
                                     {box.x, box.y + box.height, box.width, 1}};
        for (size_t i = 0; i < COUNT_OF(lines); i++) {
            if (rect_contains(tile, lines[i]) && is_costly(now, before, lines[i]))
                box = rect_union(box, lines[i]);
        }
    }
    return box;
}

/* The faint fringe of a letter may fill one cell, but video fills two that touch. */
static struct rect box_of_pairs(const struct pixels *now, const struct pixels *before,
                                const uint32_t likely[CELLS + 2], struct rect tile, struct rect box)
{
    for (int row = 0; row < CELLS; row++) {
        uint32_t here = likely[row + 1];
        uint32_t paired = here & (here << 1 | here >> 1 | likely[row] | likely[row + 2]);
        for (; paired; paired &= paired - 1) {
            struct rect whole = {tile.x + __builtin_ctz(paired) * CELL_SIDE,
                                 tile.y + row * CELL_SIDE, CELL_SIDE, CELL_SIDE};
            if (rect_contains(box, whole))
                continue;
            struct cell cell = read_cell(now, before, whole.x, whole.y);
            box = rect_union(box, box_of(&cell, whole.x, whole.y));
        }
    }
    return box;
}

/* Small letters are as busy as noise, but not for so many rows. */
static struct rect box_of_noise(const uint32_t busy[CELLS], struct rect tile, int *cell_count)
{
    struct rect box = {0};
    for (int row = 0; row + NOISE_ROWS <= CELLS; row++) {
        uint32_t tall = UINT32_MAX;
        for (int i = 0; i < NOISE_ROWS; i++)
            tall &= busy[row + i];
        if (!tall)
            continue;
        int first = __builtin_ctz(tall), end = 32 - __builtin_clz(tall);
        *cell_count += __builtin_popcount(tall);
        box = rect_union(box, (struct rect){tile.x + first * CELL_SIDE, tile.y + row * CELL_SIDE,
                                            (end - first) * CELL_SIDE, NOISE_ROWS * CELL_SIDE});
    }
    return box;
}

struct tile_change tile_change_measure(const struct pixels *now, const struct pixels *before, int x,
                                       int y)
{
    const struct rect tile = {x, y, TILE_SIDE, TILE_SIDE};
    struct tile_change change = {0};
    quad changed = {0};
    /* A bit for each cell; the first between two empty rows. */
    uint32_t likely[CELLS + 2] = {0}, busy[CELLS] = {0};
    int video_cells = 0, grainy_pixels = 0;
    for (int row = 0; row < CELLS; row++) {
        for (int column = 0; column < CELLS; column++) {
            struct cell cell = read_cell(now, before, x + column * CELL_SIDE, y + row * CELL_SIDE);
            changed |= cell.changed;
            change.novel_pixels += count_of(cell.novel);
            grainy_pixels += count_of(cell.grainy);
            video_cells += count_of(cell.grainy) >= GRAINY_PIXELS;
            likely[row + 1] |= (uint32_t)is_likely(&cell) << column;
            busy[row] |= (uint32_t)(count_of(cell.novel) >= BUSY_PIXELS) << column;
        }
    }
    change.box = box_of_pairs(now, before, likely, tile, box_of_noise(busy, tile, &video_cells));
    change.box = rect_intersect(widened(now, before, change.box, tile), pixels_bounds(now));
    change.changed = count_of(changed);
    change.is_video = video_cells >= VIDEO_CELLS;
    change.is_text = rect_is_empty(change.box) && change.novel_pixels - grainy_pixels > TEXT_PIXELS;
    return change;
}
