/* Gives pictures of any size one size: each is centred on black, and shrunk if it must be. */
#pragma once

#include "codec/engine.h"

/* Start it as {.engine = engine}. Without a size, it takes that of its first picture. */
struct canvas {
    struct engine *engine;
    int width, height;

    struct pixels pixels; /* on the engine; no data before the first picture */
    struct rect place;    /* of the picture */
    struct pixels copy;   /* in host memory with packed rows, as of the last canvas_read */
};

void canvas_release(struct canvas *canvas);
int canvas_show(struct canvas *canvas, const struct pixels *picture, struct error *err);
int canvas_read(struct canvas *canvas, struct error *err);
