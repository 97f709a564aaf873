#include "server/drafts/lossy_coder.h"

#include <string.h>

#define GRAY 0x80

struct rect blocks_around(struct rect box)
{
    int x = box.x / BLOCK_SIDE * BLOCK_SIDE, y = box.y / BLOCK_SIDE * BLOCK_SIDE;
    return (struct rect){x, y, divide_up(box.x + box.width, BLOCK_SIDE) * BLOCK_SIDE - x,
                         divide_up(box.y + box.height, BLOCK_SIDE) * BLOCK_SIDE - y};
}

void lossy_fill_tile(const struct pixels *to, const struct pixels *screen,
                     const struct map_tile *tile)
{
    struct rect place = tile->place, box = rect_moved(tile->cover.box, -place.x, -place.y);
    for (int y = 0; box.width * box.height < TILE_SIDE * TILE_SIDE && y < TILE_SIDE; y++)
        memset(pixels_row(to, y), GRAY, TILE_SIDE * sizeof(uint32_t));
    if (!tile_is_covered(tile))
        return;
    struct rect blocks = blocks_around(box);
    for (int y = blocks.y; y < blocks.y + blocks.height; y++) {
        const uint32_t *from =
            pixels_row(screen, place.y + clamp_int(y, box.y, box.y + box.height - 1)) + place.x;
        uint32_t *row = pixels_row(to, y);
        for (int x = blocks.x; x < box.x; x++)
            row[x] = from[box.x];
        memcpy(row + box.x, from + box.x, (size_t)box.width * sizeof *row);
        for (int x = box.x + box.width; x < blocks.x + blocks.width; x++)
            row[x] = row[x - 1];
    }
}
