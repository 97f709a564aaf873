#include "codec/packed_picture.h"

#include <endian.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "base/bits.h"
#include "base/pages.h"

#define COLOUR_BYTES 3
#define SPARE_BYTES 1 /* colours are read and written as words */
#define ROW_MAX_BYTES (sizeof(uint64_t) + TILE_SIDE * COLOUR_BYTES)

/* A row that is no repeat has a word with a bit for each pixel that starts a run, and then the
 * colours of those. */
struct packed_tile {
    uint64_t repeats; /* a bit for each row that equals the one above */
    uint8_t rows[];
};

static int tile_count(const struct packed_picture *packed)
{
    return tiles_across(packed->width) * tiles_across(packed->height);
}

int packed_picture_resize(struct packed_picture *packed, int width, int height, struct error *err)
{
    packed_picture_free(packed);
    struct packed_picture empty = {width, height};
    empty.tiles = calloc((size_t)tile_count(&empty), sizeof(struct packed_tile *));
    if (!empty.tiles)
        return error_no_memory(err);
    *packed = empty;
    return 0;
}

void packed_picture_free(struct packed_picture *packed)
{
    for (int i = 0; i < tile_count(packed); i++)
        free(packed->tiles[i]);
    free((void *)packed->tiles);
    *packed = (struct packed_picture){0};
}

size_t packed_picture_bytes(const struct packed_picture *packed)
{
    size_t bytes = 0;
    for (int i = 0; i < tile_count(packed); i++)
        bytes += malloc_usable_size(packed->tiles[i]);
    return bytes;
}

void packed_picture_drop(struct packed_picture *packed, int tile)
{
    free(packed->tiles[tile]);
    packed->tiles[tile] = NULL;
}

ALWAYS_INLINE void prefetch_next_tile(const uint32_t *row)
{
    for (size_t at = 0; at < TILE_SIDE * sizeof *row; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const uint8_t *)(row + TILE_SIDE) + at, 0, 2);
}

/* In two loops, since compilers vectorise the first. */
static uint64_t run_starts(const uint32_t *row)
{
    uint8_t differs[TILE_SIDE];
    for (int x = 0; x < TILE_SIDE; x++)
        differs[x] = row[x] != row[x - 1];
    uint64_t starts = 1;
    for (int x = 0; x < TILE_SIDE; x += 8) {
        uint64_t eight;
        memcpy(&eight, &differs[x], sizeof eight);
        starts |= le64toh(eight) * 0x0102040810204080 >> 56 << x;
    }
    return starts;
}

static uint8_t *pack_row(uint8_t *at, const uint32_t *row, int width)
{
    uint64_t starts = run_starts(row) & bits_below(width);
    at = mempcpy(at, &starts, sizeof starts);
    for (; starts; starts &= starts - 1, at += COLOUR_BYTES)
        memcpy(at, &(uint32_t){htole32(row[bits_lowest(starts)])}, sizeof(uint32_t));
    return at;
}

static const uint8_t *unpack_row(uint32_t *row, int width, const uint8_t *at)
{
    uint64_t starts;
    memcpy(&starts, at, sizeof starts);
    at += sizeof starts - COLOUR_BYTES;
    for (int x = 0; x < width; x++, starts >>= 1) {
        uint32_t word;
        at += (starts & 1) * COLOUR_BYTES;
        memcpy(&word, at, sizeof word);
        row[x] = pixel_clean(le32toh(word), PIXELS_BGRX);
    }
    return at + COLOUR_BYTES;
}

int packed_picture_put(struct packed_picture *packed, int tile, const struct pixels *picture,
                       struct error *err)
{
    struct pixels from = pixels_crop(picture, tile_rect(tile, packed->width, packed->height));
    uint8_t rows[TILE_SIDE * ROW_MAX_BYTES + SPARE_BYTES], *end = rows;
    uint64_t repeats = 0;
    for (int y = 0; y < from.height; y++) {
        const uint32_t *row = pixels_row(&from, y);
        prefetch_next_tile(row);
        if (y > 0 && memcmp(row, pixels_row(&from, y - 1), (size_t)from.width * sizeof *row) == 0)
            repeats |= (uint64_t)1 << y;
        else
            end = pack_row(end, row, from.width);
    }
    size_t size = (size_t)(end - rows) + SPARE_BYTES;
    struct packed_tile *made = malloc(sizeof *made + size);
    if (!made)
        return error_no_memory(err);
    made->repeats = repeats;
    memcpy(made->rows, rows, size);
    packed_picture_drop(packed, tile);
    packed->tiles[tile] = made;
    return 0;
}

void packed_picture_get(const struct packed_picture *packed, int tile, const struct pixels *to)
{
    const struct packed_tile *from = packed->tiles[tile];
    const uint8_t *at = from->rows;
    for (int y = 0; y < to->height; y++) {
        uint32_t *row = pixels_row(to, y);
        prefetch_next_tile(row);
        if (from->repeats >> y & 1)
            memcpy(row, pixels_row(to, y - 1), (size_t)to->width * sizeof *row);
        else
            at = unpack_row(row, to->width, at);
    }
}
