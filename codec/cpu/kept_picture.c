#include "codec/cpu/kept_picture.h"

void kept_picture_free(struct kept_picture *kept)
{
    packed_picture_free(&kept->packed);
    tile_set_free(&kept->absent);
    pixels_free_framed(&kept->pixels);
}

/* Packs what is not yet, and takes new memory, which costs nothing until it is touched. */
static int start_afresh(struct kept_picture *kept, bool dense, struct error *err)
{
    int width = kept->pixels.width, height = kept->pixels.height, status = 0;
    if (!kept->absent.count &&
        (status = packed_picture_resize(&kept->packed, width, height, err)) == 0)
        status = tile_set_resize(&kept->absent, width, height, err);
    for (int i = 0; i < kept->absent.count && status == 0; i++) {
        if (!kept->packed.tiles[i])
            status = packed_picture_put(&kept->packed, i, &kept->pixels, err);
    }
    struct pixels fresh;
    if (status < 0 || (status = pixels_allocate_framed(&fresh, width, height, dense, err)) < 0)
        return status;
    pixels_free_framed(&kept->pixels);
    kept->pixels = fresh;
    kept->is_packed = !dense;
    tile_set_fill(&kept->absent, true);
    return 0;
}

int kept_picture_pack(struct kept_picture *kept, struct error *err)
{
    return start_afresh(kept, false, err);
}

static void unpack_area(struct kept_picture *kept, struct rect area)
{
    area = rect_intersect(area, pixels_bounds(&kept->pixels));
    if (rect_is_empty(area))
        return;
    for (int row = area.y / TILE_SIDE; row < tiles_across(area.y + area.height); row++) {
        for (int column = area.x / TILE_SIDE; column < tiles_across(area.x + area.width);
             column++) {
            int tile = row * kept->absent.columns + column;
            if (!kept->absent.marks[tile])
                continue;
            struct pixels to = pixels_crop(
                &kept->pixels, tile_rect(tile, kept->pixels.width, kept->pixels.height));
            packed_picture_get(&kept->packed, tile, &to);
            kept->absent.marks[tile] = false;
        }
    }
}

void kept_picture_unpack(struct kept_picture *kept, const struct tile_set *tiles, struct rect reach)
{
    for (int i = 0; kept->is_packed && i < kept->absent.count; i++) {
        if (!tiles->marks[i])
            continue;
        struct rect tile = tile_rect(i, tiles->width, tiles->height);
        unpack_area(kept, (struct rect){tile.x + reach.x, tile.y + reach.y,
                                        tile.width + reach.width, tile.height + reach.height});
    }
}

int kept_picture_unpack_all(struct kept_picture *kept, struct error *err)
{
    if (!kept->is_packed)
        return 0;
    int status = start_afresh(kept, true, err);
    if (status < 0)
        return status;
    unpack_area(kept, pixels_bounds(&kept->pixels));
    return 0;
}

void kept_picture_note_changes(struct kept_picture *kept, const struct tile_set *changed)
{
    for (int i = 0; i < kept->absent.count; i++) {
        if (changed->marks[i])
            packed_picture_drop(&kept->packed, i);
    }
}
