#include "lib/stored_picture.h"

void stored_picture_release(struct stored_picture *stored, struct engine *engine)
{
    packed_picture_free(&stored->packed);
    engine->ops->picture_free(engine, &stored->plain);
    stored->place = (struct rect){0};
}

static int allocate(struct stored_picture *stored, struct engine *engine, struct rect place,
                    struct error *err)
{
    stored_picture_release(stored, engine);
    int status =
        engine_is_on_gpu(engine)
            ? engine->ops->picture_new(engine, &stored->plain, place.width, place.height, err)
            : packed_picture_resize(&stored->packed, place.width, place.height, err);
    if (status == 0)
        stored->place = place;
    return status;
}

int stored_picture_update(struct stored_picture *stored, struct engine *engine,
                          const struct pixels *picture, const struct tile_set *tiles,
                          struct error *err)
{
    int status = tiles ? 0 : allocate(stored, engine, pixels_bounds(picture), err);
    if (stored->plain.data)
        return engine->ops->draw(engine,
                                 &(struct drawing){stored->plain, *picture, .wanted = tiles}, err);
    int count = tiles_across(picture->width) * tiles_across(picture->height);
    for (int i = 0; i < count && status == 0; i++) {
        if (!tiles || tiles->marks[i])
            status = packed_picture_put(&stored->packed, i, picture, err);
    }
    return status;
}

int stored_picture_split(struct stored_picture *stored, struct engine *engine,
                         const struct tile_set *tiles, int row, struct stored_picture *out,
                         struct error *err)
{
    int status = allocate(out, engine, tile_set_row_bounds(tiles, row), err);
    if (status < 0)
        return status;
    if (out->plain.data)
        return stored_picture_draw(stored, engine, out->place, &out->plain, err);
    int first = row * tiles->columns + out->place.x / TILE_SIDE;
    for (int i = 0; i < tiles_across(out->place.width); i++) {
        if (!tiles->marks[first + i])
            continue;
        out->packed.tiles[i] = stored->packed.tiles[first + i];
        stored->packed.tiles[first + i] = NULL;
    }
    return 0;
}

int stored_picture_draw(const struct stored_picture *stored, struct engine *engine,
                        struct rect area, const struct pixels *to, struct error *err)
{
    struct rect place = stored->place, part = rect_intersect(area, place);
    if (rect_is_empty(part))
        return 0;
    if (stored->plain.data) {
        struct drawing copy = {pixels_crop(to, rect_moved(part, -area.x, -area.y)),
                               pixels_crop(&stored->plain, rect_moved(part, -place.x, -place.y))};
        return engine->ops->draw(engine, &copy, err);
    }
    for (int i = 0; i < tiles_across(place.width) * tiles_across(place.height); i++) {
        struct rect tile = rect_moved(tile_rect(i, place.width, place.height), place.x, place.y);
        if (!stored->packed.tiles[i] || !rect_contains(part, tile))
            continue;
        struct pixels pixels = pixels_crop(to, rect_moved(tile, -area.x, -area.y));
        packed_picture_get(&stored->packed, i, &pixels);
    }
    return 0;
}

int stored_picture_read_tile(const struct stored_picture *stored, struct engine *engine, int tile,
                             const struct pixels *to, struct error *err)
{
    if (!stored->plain.data) {
        packed_picture_get(&stored->packed, tile, to);
        return 0;
    }
    struct pixels from =
        pixels_crop(&stored->plain, tile_rect(tile, stored->place.width, stored->place.height));
    return engine->ops->read(engine, &from, to, err);
}
