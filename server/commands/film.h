/* Turns pictures that come at any time and of any size into frames of one rate and one size. Each
 * picture starts at the frame nearest its time. The first one sets the size; others are centred on
 * black, and shrunk if they must be. */
#pragma once

#include "server/commands/picture_sink.h"

/* Start it as {.engine = engine, .sink = sink, .fps = fps}. */
struct film {
    struct engine *engine;
    struct picture_sink *sink;
    double fps;

    struct pixels canvas; /* on the engine */
    struct pixels copy;   /* of the canvas, in host memory */
    struct rect place;    /* of the picture on the canvas */
    int64_t last_time_us, elapsed_us;
};

void film_release(struct film *film);

/* Writes the frames before `time_us`. From then on it shows `picture`, unless that is NULL. */
int film_advance(struct film *film, int64_t time_us, const struct pixels *picture,
                 struct error *err);

/* Writes the frame of the last time given. */
int film_finish(struct film *film, struct error *err);
