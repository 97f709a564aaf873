/* Memory sets the pace here. So the picture is read once and in order, while runs are being chosen,
 * and its copy is written without being read. Each tile's bytes wait until the strip has ended. */
#include "codec/cpu/key_strip.h"

#include <string.h>

#define MAX_COLUMNS (PICTURE_MAX_SIDE / TILE_SIDE + 1)
#define MARGIN_PIXELS (CACHE_LINE_BYTES / 4)
#define ROWS_AHEAD 2

/* The spare line also spreads the slots over the cache's sets. */
struct tile_slot {
    uint8_t runs[TILE_MAX_RUNS_BYTES], literals[TILE_MAX_LITERALS_BYTES + CACHE_LINE_BYTES];
};

static size_t padded_row_pixels(int width)
{
    return MARGIN_PIXELS + (size_t)tiles_across(width) * TILE_SIDE;
}

/* Two rows that take turns, and then the slots. */
size_t key_strip_scratch_bytes(int width)
{
    return 2 * padded_row_pixels(width) * 4 +
           (size_t)tiles_across(width) * sizeof(struct tile_slot);
}

void code_key_strip(const struct cpu_kernels *kernels, const struct pixels *from,
                    const struct pixels *kept, int strip, void *scratch, struct tile_output *out)
{
    int columns = tiles_across(from->width), top = strip * TILE_SIDE;
    size_t pitch = padded_row_pixels(from->width);
    uint32_t *two_rows = memset(scratch, 0, 2 * pitch * 4);
    struct tile_slot *slots = (struct tile_slot *)(two_rows + 2 * pitch);
    struct key_tile tiles[MAX_COLUMNS];
    uint8_t states[MAX_COLUMNS];
    for (int i = 0; i < columns; i++) {
        tiles[i] = (struct key_tile){{slots[i].runs, slots[i].literals}};
        states[i] = TILE_CHANGED;
    }

    struct key_row row = {.pixels = two_rows + pitch + MARGIN_PIXELS,
                          .width = from->width,
                          .height = min_int(TILE_SIDE, from->height - top),
                          .tiles = tiles};
    for (row.y = top ? -1 : 0; row.y < row.height; row.y++) {
        uint32_t *clean = two_rows + (size_t)(row.y & 1) * pitch + MARGIN_PIXELS;
        kernels->take_row(&(struct row_to_take){clean, pixels_row(from, top + row.y), clean,
                                                from->width, from->order, states});
        row.above = row.pixels;
        row.pixels = clean;
        row.kept = pixels_row(kept, top + row.y);
        row.upcoming = pixels_row(from, min_int(top + row.y + ROWS_AHEAD, from->height - 1));
        if (row.y >= 0)
            kernels->code_key_row(&row);
    }
    end_stores_past_cache();

    for (int i = 0; i < columns; i++) {
        struct tile_slot *slot = &slots[i];
        key_tile_catch_up(&tiles[i], row.height, row.height);
        out->runs = mempcpy(out->runs, slot->runs, (size_t)(tiles[i].out.runs - slot->runs));
        out->literals = mempcpy(out->literals, slot->literals,
                                (size_t)(tiles[i].out.literals - slot->literals));
    }
}
