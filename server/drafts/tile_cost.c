/* Reads from a coded message what each tile costs, and where that cost is a photograph's. Only
 * literals cost much, so whatever the client has, here or elsewhere, is left out by itself. */
#include <stdlib.h>

#include "base/bits.h"
#include "codec/format.h"
#include "server/drafts/video_map.h"

#define CELL_SIDE 4
#define CELLS (TILE_SIDE / CELL_SIDE)
#define GENTLE 48      /* the most by which a pixel differs from the last, in all its channels */
#define BUSY_PIXELS 13 /* of a cell's 16 */
#define BUSY_ROWS 4    /* small letters are as busy as foliage, but not for so many cells */
#define LEAST_PHOTO_PIXELS 48
#define LEAST_NOTCH_CELLS 6

/* Of one tile, with a bit for each pixel. All rectangles here are relative to the tile. */
struct literals {
    uint64_t all[TILE_SIDE], gentle[TILE_SIDE];
    struct rect box;
};

struct counts {
    int all, gentle;
};

static void note_literals(const struct pixels *tile, struct rect run, struct literals *out)
{
    const uint8_t *pixel = (const uint8_t *)(pixels_row(tile, run.y) + run.x);
    uint64_t gentle = 0;
    for (int x = run.x; x < run.x + run.width; x++, pixel += 4) {
        int step =
            abs(pixel[0] - pixel[-4]) + abs(pixel[1] - pixel[-3]) + abs(pixel[2] - pixel[-2]);
        gentle |= (uint64_t)(step <= GENTLE) << x;
    }
    out->gentle[run.y] |= gentle;
    out->all[run.y] |= bits_below(run.width) << run.x;
    out->box = rect_union(out->box, run);
}

/* Returns where the next tile's runs begin. */
static const uint8_t *read_runs(const uint8_t *runs, const struct pixels *tile,
                                struct literals *out)
{
    for (int x = 0, y = 0; y < tile->height; runs++) {
        enum run_kind kind = *runs >> RUN_LENGTH_BITS;
        int length = *runs & RUN_MAX_LENGTH;
        if (kind >= RUN_ROWS_ABOVE) {
            y = length == RUN_TO_END ? tile->height : y + length;
            continue;
        }
        length = length == RUN_TO_END ? tile->width - x : length;
        if (kind == RUN_LITERAL)
            note_literals(tile, (struct rect){x, y, length, 1}, out);
        x = x + length < tile->width ? x + length : 0;
        y += x == 0;
    }
    return runs;
}

static struct counts count_in(const struct literals *literals, struct rect part)
{
    struct counts counts = {0};
    part = rect_intersect(part, literals->box);
    for (int y = part.y; y < part.y + part.height && part.width; y++) {
        counts.all += bits_count(literals->all[y] >> part.x & bits_below(part.width));
        counts.gentle += bits_count(literals->gentle[y] >> part.x & bits_below(part.width));
    }
    return counts;
}

static bool is_gentle(struct counts counts)
{
    return 3 * counts.gentle > 2 * counts.all;
}

static struct rect pixels_of(struct rect cells)
{
    return (struct rect){cells.x * CELL_SIDE, cells.y * CELL_SIDE, cells.width * CELL_SIDE,
                         cells.height * CELL_SIDE};
}

/* Those whose pixels differ gently from their neighbours, or do nearly all differ. */
struct photo_cells {
    uint64_t rows[CELLS]; /* a bit for each */
    struct rect box;
    int literal_count;
};

static struct photo_cells find_photo_cells(const struct literals *literals)
{
    struct photo_cells cells = {0};
    for (int column = 0; column < CELLS; column++) {
        struct counts counts[CELLS];
        uint32_t busy = 0, in_tall_run = 0, tall = bits_below(BUSY_ROWS);
        for (int row = 0; row < CELLS; row++) {
            counts[row] = count_in(literals, pixels_of((struct rect){column, row, 1, 1}));
            busy |= (uint32_t)(counts[row].all >= BUSY_PIXELS) << row;
        }
        for (int row = 0; row < CELLS; row++) {
            in_tall_run |= (busy >> row & tall) == tall ? tall << row : 0;
            if (!(in_tall_run >> row & 1) && !(counts[row].gentle > 1 && is_gentle(counts[row])))
                continue;
            cells.rows[row] |= UINT64_C(1) << column;
            cells.box = rect_union(cells.box, (struct rect){column, row, 1, 1});
            cells.literal_count += counts[row].all;
        }
    }
    return cells;
}

/* The largest corner of the box that has none of the cells, as where a window lies over it. */
static struct rect find_notch(const struct photo_cells *cells)
{
    struct rect box = cells->box, best = {0};
    for (int corner = 0; corner < 4; corner++) {
        bool is_right = corner % 2, is_bottom = corner / 2;
        uint64_t taken = 0;
        for (int height = 1; height < box.height; height++) {
            int top = is_bottom ? box.y + box.height - height : box.y;
            taken |= cells->rows[is_bottom ? top : top + height - 1];
            int left = is_right ? bits_highest((uint32_t)taken) + 1 : box.x;
            int width = (is_right ? box.x + box.width : bits_lowest(taken)) - left;
            if (width * height > max_int(best.width * best.height, LEAST_NOTCH_CELLS - 1))
                best = (struct rect){left, top, width, height};
        }
    }
    return best;
}

enum side {
    LEFT,
    RIGHT,
    TOP,
    BOTTOM,
    SIDE_COUNT
};

static struct rect edge_of(struct rect box, enum side side)
{
    return side <= RIGHT
               ? (struct rect){side == LEFT ? box.x : box.x + box.width - 1, box.y, 1, box.height}
               : (struct rect){box.x, side == TOP ? box.y : box.y + box.height - 1, box.width, 1};
}

static struct rect pushed(struct rect box, enum side side, int outward)
{
    return (struct rect){box.x - (side == LEFT ? outward : 0), box.y - (side == TOP ? outward : 0),
                         box.width + (side <= RIGHT ? outward : 0),
                         box.height + (side >= TOP ? outward : 0)};
}

static bool is_photo_line(const struct literals *literals, struct rect line)
{
    struct counts counts = count_in(literals, line);
    return is_gentle(counts) || 2 * counts.all > line.width * line.height;
}

/* An edge lies within a cell, so each side moves by some pixels: in over lines of the other kind,
 * and out over those of its own. */
static struct rect fitted(const struct literals *literals, struct rect box, bool is_photo)
{
    for (enum side side = LEFT; side < SIDE_COUNT; side++) {
        for (int i = 1; i < CELL_SIDE && is_photo && !is_photo_line(literals, edge_of(box, side));
             i++)
            box = pushed(box, side, -1);
        for (int i = 1; i < CELL_SIDE; i++) {
            if (is_photo_line(literals, edge_of(pushed(box, side, 1), side)) == is_photo)
                box = pushed(box, side, 1);
        }
    }
    return box;
}

static struct patch find_photograph(const struct literals *literals)
{
    struct photo_cells cells = find_photo_cells(literals);
    struct rect box = rect_intersect(pixels_of(cells.box), literals->box), notch;
    if (cells.literal_count < LEAST_PHOTO_PIXELS ||
        2 * cells.literal_count < count_in(literals, box).all)
        return (struct patch){0};
    box = fitted(literals, box, true);
    notch = find_notch(&cells);
    if (!rect_is_empty(notch))
        notch = rect_intersect(fitted(literals, pixels_of(notch), false), box);
    return rect_is_empty(box) ? (struct patch){0} : patch_of(box, notch);
}

void tile_costs_read(struct video_map *map, const struct pixels *screen,
                     const struct coded_tiles *coded, size_t wire_bytes)
{
    const uint8_t *record = coded->data, *end = record + coded->tile_count * TILE_RECORD_BYTES;
    const uint8_t *runs = end;
    /* Text has many runs for each literal, and they take their share. */
    double bytes_per_literal =
        (double)(LITERAL_BYTES * wire_bytes) / (double)(coded->literals_bytes + coded->runs_bytes);
    for (struct map_tile *tile = map->tiles; record < end; record += TILE_RECORD_BYTES, tile++) {
        tile += record[0] | record[1] << 8;
        struct rect place = tile->place;
        struct pixels pixels = pixels_crop(screen, place);
        struct literals literals = {0};
        const uint8_t *first_run = runs;
        runs = read_runs(runs, &pixels, &literals);
        struct patch photograph = find_photograph(&literals);
        int count = count_in(&literals, literals.box).all;
        int photo_count =
            count_in(&literals, photograph.box).all - count_in(&literals, photograph.notch).all;
        double bytes = bytes_per_literal * (count + (double)(runs - first_run) / LITERAL_BYTES);
        tile->cost = (struct tile_cost){bytes, photo_count ? bytes * photo_count / count : 0,
                                        rect_moved(literals.box, place.x, place.y)};
        if (photo_count)
            tile->cost.photograph = patch_of(rect_moved(photograph.box, place.x, place.y),
                                             rect_moved(photograph.notch, place.x, place.y));
    }
}
