#include "lib/surface.h"

#include <stdlib.h>

#include "base/clock.h"

static void drop_picture(struct surface *surface)
{
    surface->engine->ops->picture_free(surface->engine, &surface->picture);
    free(surface->tile_seqs);
    surface->tile_seqs = NULL;
    tile_set_free(&surface->changed);
    tile_set_free(&surface->ahead);
}

void surface_release(struct surface *surface)
{
    if (!surface->engine)
        return;
    drop_picture(surface);
    surface->engine->ops->picture_free(surface->engine, &surface->converted);
}

static int resize(struct surface *surface, int width, int height, struct error *err)
{
    struct engine *engine = surface->engine;
    drop_picture(surface);
    int status = engine->ops->picture_new(engine, &surface->picture, width, height, err);
    if (status == 0)
        status = tile_set_resize(&surface->changed, width, height, err);
    if (status == 0)
        status = tile_set_resize(&surface->ahead, width, height, err);
    if (status == 0) {
        surface->tile_seqs = calloc((size_t)surface->changed.count, sizeof *surface->tile_seqs);
        status = surface->tile_seqs ? 0 : error_no_memory(err);
    }
    if (status < 0)
        drop_picture(surface);
    return status;
}

int surface_update(struct surface *surface, const struct pixels *frame,
                   const struct tile_set *damage, struct error *err)
{
    bool resized = !pixels_same_size(&surface->picture, frame);
    int status = resized ? resize(surface, frame->width, frame->height, err) : 0;
    if (status < 0)
        return status;
    struct drawing drawing = {.to = surface->picture,
                              .from = *frame,
                              .wanted = resized ? NULL : damage,
                              .changed = &surface->changed};
    status = surface->engine->ops->draw(surface->engine, &drawing, err);
    if (status < 0) { /* this frame's damage is lost, so the next must be taken whole */
        drop_picture(surface);
        return status;
    }
    for (int i = 0; i < surface->changed.count; i++)
        surface->changed.marks[i] |= surface->ahead.marks[i] | resized;
    tile_set_fill(&surface->ahead, false);
    if (!tile_set_any(&surface->changed))
        return 0;
    surface->previous_seq = surface->seq;
    surface->seq = clock_next_serial();
    tile_set_stamp(&surface->changed, surface->tile_seqs, surface->seq);
    return 1;
}

bool surface_take_ahead(struct surface *surface, const struct pixels *frame,
                        const struct tile_set *tiles)
{
    if (!pixels_same_size(&surface->picture, frame))
        return false;
    struct tile_set changed = {0};
    struct drawing drawing = {surface->picture, *frame, .wanted = tiles, .changed = &changed};
    struct error err;
    bool took = tile_set_resize(&changed, frame->width, frame->height, &err) == 0 &&
                surface->engine->ops->draw(surface->engine, &drawing, &err) == 0;
    for (int i = 0; i < tiles->count; i++)
        surface->ahead.marks[i] |= took ? changed.marks[i] : tiles->marks[i];
    tile_set_free(&changed);
    return took;
}

int surface_update_yuv(struct surface *surface, const struct yuv_planes *frame, struct error *err)
{
    struct engine *engine = surface->engine;
    int width = frame->visible.width, height = frame->visible.height, status = 0;
    if (surface->converted.width != width || surface->converted.height != height) {
        engine->ops->picture_free(engine, &surface->converted);
        status = engine->ops->picture_new(engine, &surface->converted, width, height, err);
    }
    if (status == 0)
        status = engine->ops->convert_yuv(engine, &surface->converted, frame, err);
    return status < 0 ? status : surface_update(surface, &surface->converted, NULL, err);
}
