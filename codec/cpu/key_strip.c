/* Memory sets the pace here. So the picture is read once and in order, while runs are being chosen,
 * and its copy is written without being read. Each tile's bytes wait until the strip has ended. */
#include "codec/cpu/key_strip.h"

#include <string.h>

#define ROWS_AHEAD 2

static const uint32_t *clean_row(const struct cpu_kernels *kernels, const struct pixels *from,
                                 struct rect strip, int y, struct key_scratch *scratch)
{
    uint32_t *clean = scratch->rows[y & 1] + MARGIN_PIXELS;
    if (y < 0)
        return clean;
    const uint32_t *row = pixels_row(from, y) + strip.x;
    uint8_t states[STRIP_MAX_TILES];
    memset(states, TILE_CHANGED, sizeof states);
    kernels->take_row(&(struct row_to_take){clean, row, clean, strip.width, from->order, states});
    clean[-1] = strip.x ? pixel_clean(row[-1], from->order) : 0;
    return clean;
}

void code_key_strip(const struct cpu_kernels *kernels, const struct pixels *from,
                    const struct pixels *kept, struct rect strip, struct key_scratch *scratch,
                    struct tile_output *out)
{
    struct key_tile tiles[STRIP_MAX_TILES];
    for (int i = 0; i < STRIP_MAX_TILES; i++)
        tiles[i] = (struct key_tile){{scratch->slots[i].runs, scratch->slots[i].literals}};
    memset(scratch->rows, 0, sizeof scratch->rows);

    struct key_row row = {.pixels = clean_row(kernels, from, strip, strip.y - 1, scratch),
                          .width = strip.width,
                          .height = strip.height,
                          .tiles = tiles};
    for (int y = strip.y; row.y < row.height; row.y++, y++) {
        row.above = row.pixels;
        row.pixels = clean_row(kernels, from, strip, y, scratch);
        row.kept = pixels_row(kept, y) + strip.x;
        row.upcoming = pixels_row(from, min_int(y + ROWS_AHEAD, from->height - 1)) + strip.x;
        kernels->code_key_row(&row);
    }
    end_stores_past_cache();

    for (int i = 0; i < tiles_across(strip.width); i++) {
        struct tile_slot *slot = &scratch->slots[i];
        key_tile_catch_up(&tiles[i], row.height, row.height);
        out->runs = mempcpy(out->runs, slot->runs, (size_t)(tiles[i].out.runs - slot->runs));
        out->literals = mempcpy(out->literals, slot->literals,
                                (size_t)(tiles[i].out.literals - slot->literals));
    }
}
