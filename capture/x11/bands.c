#include "capture/x11/bands.h"

int bands_plan(const struct tile_set *tiles, int max_height, struct rect bands[MAX_BANDS])
{
    int count = 0;
    for (int row = 0; row < tiles->rows; row++) {
        struct rect band = tile_set_row_bounds(tiles, row);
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
