#include "capture/x11/bands.h"

static struct rect marked_part_of_row(const struct tile_set *tiles, int row)
{
    struct rect part = {0};
    for (struct tile_span span = {0}; tile_set_next_span(tiles, row, tiles->columns, &span);)
        part = rect_union(part, (struct rect){span.first * TILE_SIDE, row * TILE_SIDE,
                                              (span.end - span.first) * TILE_SIDE, TILE_SIDE});
    return rect_intersect(part, (struct rect){0, 0, tiles->width, tiles->height});
}

int bands_plan(const struct tile_set *tiles, int max_height, struct rect bands[MAX_BANDS])
{
    int count = 0;
    for (int row = 0; row < tiles->rows; row++) {
        struct rect band = marked_part_of_row(tiles, row);
        if (rect_is_empty(band))
            continue;
        /* Whole rows land in place, while narrower ones are copied a second time. */
        if (band.width > tiles->width / 2) {
            band.x = 0;
            band.width = tiles->width;
        }
        struct rect *last = count ? &bands[count - 1] : NULL;
        if (last && last->x == band.x && last->width == band.width &&
            last->y + last->height == band.y && last->height + band.height <= max_height)
            last->height += band.height;
        else
            bands[count++] = band;
    }
    return count;
}
