/* Turns pictures that come at any time and of any size into frames of one rate, and of the first
 * one's size. Each picture starts at the frame nearest its time. */
#pragma once

#include "server/commands/canvas.h"
#include "server/commands/picture_sink.h"
#include "server/commands/playhead.h"

/* Start it as {.sink = sink, .fps = fps, .canvas.engine = engine}. */
struct film {
    struct picture_sink *sink;
    double fps;
    struct canvas canvas;
    struct playhead playhead;
};

void film_release(struct film *film);

/* Writes the frames before the message. From then on it shows `picture`, unless that is NULL. */
int film_advance(struct film *film, const struct decoded *message, const struct pixels *picture,
                 struct error *err);

/* Writes the frame of the last time given. */
int film_finish(struct film *film, struct error *err);
