#include "server/feeds/tile_checksums.h"

#include <isa-l/crc64.h>
#include <stdlib.h>
#include <string.h>

void tile_checksums_release(struct tile_checksums *checksums)
{
    free(checksums->sums);
    *checksums = (struct tile_checksums){0};
}

static void sum_tile(const struct pixels *picture, struct rect tile, uint8_t *out)
{
    uint8_t rgb[TILE_SIDE * TILE_SIDE * 3], *at = rgb;
    for (int y = tile.y; y < tile.y + tile.height; y++) {
        const uint32_t *row = pixels_row(picture, y) + tile.x;
        for (int x = 0; x < tile.width; x++) {
            *at++ = (uint8_t)(row[x] >> 16);
            *at++ = (uint8_t)(row[x] >> 8);
            *at++ = (uint8_t)row[x];
        }
    }
    uint64_t crc = crc64_ecma_refl(0, rgb, (uint64_t)(at - rgb));
    for (int i = 0; i < TILE_CHECKSUM_BYTES; i++)
        out[i] = (uint8_t)(crc >> 8 * i);
}

/* `band` is host memory for one row of tiles. */
static int sum_row(struct tile_checksums *checksums, const struct view *view,
                   const struct tile_set *changed, int row, const struct pixels *band,
                   struct error *err)
{
    struct rect part = tile_set_row_bounds(changed, row);
    if (rect_is_empty(part))
        return 0;
    struct engine *engine = view->surface->engine;
    struct pixels from = pixels_crop(&view->picture, part);
    struct pixels to = pixels_crop(band, rect_moved(part, 0, -part.y));
    int status = engine->ops->read(engine, &from, &to, err);
    for (int i = row * changed->columns; i < (row + 1) * changed->columns && status == 0; i++) {
        if (changed->marks[i])
            sum_tile(band, rect_moved(tile_rect(i, changed->width, changed->height), 0, -part.y),
                     checksums->sums + (size_t)i * TILE_CHECKSUM_BYTES);
    }
    return status;
}

int tile_checksums_update(struct tile_checksums *checksums, struct view *view, struct error *err)
{
    int width = view->picture.width, height = view->picture.height;
    if (checksums->width != width || checksums->height != height) {
        tile_checksums_release(checksums);
        uint8_t *sums = malloc(format_checksums_bytes(width, height));
        if (!sums)
            return error_no_memory(err);
        *checksums = (struct tile_checksums){sums, 0, width, height};
    }
    struct pixels band = {0};
    int status = pixels_allocate(&band, width, min_int(height, TILE_SIDE), err);
    const struct tile_set *changed = view_tiles_after_version(view, checksums->version);
    for (int row = 0; row < changed->rows && status == 0; row++)
        status = sum_row(checksums, view, changed, row, &band, err);
    pixels_free(&band);
    if (status == 0)
        checksums->version = view->version;
    return status;
}

void tile_checksums_compare(const struct tile_checksums *checksums, const struct held_picture *held,
                            struct tile_set *differing)
{
    for (int i = 0; i < differing->count; i++) {
        size_t at = (size_t)i * TILE_CHECKSUM_BYTES;
        if (memcmp(checksums->sums + at, held->checksums + at, TILE_CHECKSUM_BYTES) != 0)
            differing->marks[i] = 1;
    }
}
