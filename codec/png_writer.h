/* Makes PNG files from an engine's bands, and keeps the bands for the next picture. */
#pragma once

#include "base/bytes.h"
#include "codec/engine.h"

enum png_colours {
    PNG_COLOURS_RGB,
    PNG_COLOURS_RGBA,
    PNG_COLOURS_GRAY,     /* from the blue byte */
    PNG_COLOURS_SEGMENTS, /* a palette; the blue byte holds an enum segment */
};

struct png_writer;

int png_writer_new(struct png_writer **out, struct error *err);
void png_writer_free(struct png_writer *writer);

/* Appends a whole file to `out`. `changed` covers every change since this writer's last picture;
 * with NULL, or another size or other colours than last time, all bands are coded. */
int png_writer_write(struct png_writer *writer, struct engine *engine, const struct pixels *pixels,
                     enum png_colours colours, const struct tile_set *changed, struct bytes *out,
                     struct error *err);

/* The same for a picture that has no successor. */
int png_write_once(struct engine *engine, const struct pixels *pixels, enum png_colours colours,
                   struct bytes *out, struct error *err);

/* A file for each of `count` pictures, which lie as in a deflate_request. There is no copy: the
 * files are in the engine's memory, until its next PNG. They cannot have a palette. */
int png_lend(struct engine *engine, const struct pixels *first, int count, enum png_colours colours,
             struct bytes *lent, struct error *err);
