#include "server/commands/film.h"

#include <math.h>

#include "base/clock.h"
#include "lib/view_shape.h"

/* A longer gap, like a step back, is a seam between two recordings and takes no time. */
#define LONGEST_GAP_US (US_PER_S * 24 * 3600)

void film_release(struct film *film)
{
    if (film->canvas.data)
        film->engine->ops->picture_free(film->engine, &film->canvas);
    pixels_free(&film->copy);
}

static int write_frames(struct film *film, uint64_t count, struct error *err)
{
    int status = count ? film->engine->ops->read(film->engine, &film->canvas, &film->copy, err) : 0;
    if (status < 0)
        return status;
    return picture_sink_write(film->sink, film->engine, &film->copy, count, err);
}

static int fit(const struct pixels *picture, const struct pixels *frame, struct rect *place,
               struct error *err)
{
    const struct view_shape box = {.box_width = frame->width, .box_height = frame->height};
    struct view_geometry fitted;
    int status = view_shape_resolve(&box, pixels_bounds(picture), &fitted, err);
    if (status < 0)
        return status;
    *place = (struct rect){(frame->width - fitted.width) / 2, (frame->height - fitted.height) / 2,
                           fitted.width, fitted.height};
    return 0;
}

static int show(struct film *film, const struct pixels *picture, struct error *err)
{
    const struct engine_ops *ops = film->engine->ops;
    struct rect place;
    int status = 0;
    if (!film->copy.data)
        status = pixels_allocate(&film->copy, picture->width, picture->height, err);
    if (status == 0)
        status = fit(picture, &film->copy, &place, err);
    if (status == 0 && !rect_equal(place, film->place)) {
        film->place = place;
        ops->picture_free(film->engine, &film->canvas); /* a new one is black */
        status =
            ops->picture_new(film->engine, &film->canvas, film->copy.width, film->copy.height, err);
    }
    if (status < 0)
        return status;
    const struct drawing drawing = {.to = pixels_crop(&film->canvas, film->place),
                                    .from = *picture};
    return ops->draw(film->engine, &drawing, err);
}

int film_advance(struct film *film, int64_t time_us, const struct pixels *picture,
                 struct error *err)
{
    int64_t gap_us = time_us - film->last_time_us;
    film->last_time_us = time_us;
    if (film->canvas.data && gap_us > 0 && gap_us <= LONGEST_GAP_US) {
        film->elapsed_us += gap_us;
        uint64_t frame = (uint64_t)llround((double)film->elapsed_us * film->fps / US_PER_S);
        int status = write_frames(film, frame - film->sink->count, err);
        if (status < 0)
            return status;
    }
    return picture ? show(film, picture, err) : 0;
}

int film_finish(struct film *film, struct error *err)
{
    return write_frames(film, film->canvas.data ? 1 : 0, err);
}
