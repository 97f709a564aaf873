#include "server/formats/canvas.h"

#include <stdlib.h>

#include "lib/view_shape.h"

void canvas_release(struct canvas *canvas)
{
    if (canvas->pixels.data)
        canvas->engine->ops->picture_free(canvas->engine, &canvas->pixels);
    free(canvas->copy.data);
}

static int fit(const struct canvas *canvas, const struct pixels *picture, struct rect *place,
               struct error *err)
{
    const struct view_shape box = {.box_width = canvas->width, .box_height = canvas->height};
    struct view_geometry fitted;
    int status = view_shape_resolve(&box, pixels_bounds(picture), &fitted, err);
    if (status < 0)
        return status;
    *place = (struct rect){(canvas->width - fitted.width) / 2, (canvas->height - fitted.height) / 2,
                           fitted.width, fitted.height};
    return 0;
}

int canvas_show(struct canvas *canvas, const struct pixels *picture, struct error *err)
{
    struct engine *engine = canvas->engine;
    if (canvas->width == 0) {
        canvas->width = picture->width;
        canvas->height = picture->height;
    }
    struct rect place;
    int status = fit(canvas, picture, &place, err);
    if (status == 0 && !rect_equal(place, canvas->place)) {
        canvas->place = place;
        engine->ops->picture_free(engine, &canvas->pixels); /* a new one is black */
        status =
            engine->ops->picture_new(engine, &canvas->pixels, canvas->width, canvas->height, err);
    }
    if (status < 0)
        return status;
    const struct drawing drawing = {.to = pixels_crop(&canvas->pixels, place), .from = *picture};
    return engine->ops->draw(engine, &drawing, err);
}

int canvas_read(struct canvas *canvas, struct error *err)
{
    size_t row_bytes = 4 * (size_t)canvas->width;
    if (!canvas->copy.data)
        canvas->copy = (struct pixels){.data = malloc(row_bytes * (size_t)canvas->height),
                                       .pitch_bytes = (ptrdiff_t)row_bytes,
                                       .width = canvas->width,
                                       .height = canvas->height};
    if (!canvas->copy.data)
        return error_no_memory(err);
    return canvas->engine->ops->read(canvas->engine, &canvas->pixels, &canvas->copy, err);
}
