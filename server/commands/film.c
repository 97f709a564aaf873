#include "server/commands/film.h"

#include <math.h>

#include "base/clock.h"

void film_release(struct film *film)
{
    canvas_release(&film->canvas);
}

static int write_frames(struct film *film, uint64_t count, struct error *err)
{
    int status = count ? canvas_read(&film->canvas, err) : 0;
    if (status < 0)
        return status;
    return picture_sink_write(film->sink, film->canvas.engine, &film->canvas.copy, count, err);
}

int film_advance(struct film *film, const struct decoded *message, const struct pixels *picture,
                 struct error *err)
{
    playhead_follow(&film->playhead, message);
    uint64_t frame = (uint64_t)llround((double)film->playhead.elapsed_us * film->fps / US_PER_S);
    int status = write_frames(film, frame - film->sink->count, err);
    return status < 0 || !picture ? status : canvas_show(&film->canvas, picture, err);
}

int film_finish(struct film *film, struct error *err)
{
    return write_frames(film, film->canvas.pixels.data ? 1 : 0, err);
}
