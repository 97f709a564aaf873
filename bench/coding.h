/* Our coders as contenders, and the checks of what they write. */
#pragma once

#include "bench/corpus.h"
#include "bench/measure.h"
#include "codec/decoder.h"
#include "codec/gzip.h"

/* The best that the processor has. The caller closes it. */
struct engine *open_cpu(int threads);

void insist_same_pixels(const struct pixels *a, const struct pixels *b);
void insist_png_shows(const uint8_t *png, size_t size, const struct pixels *expected);

/* `from` as the CPU scales it. The caller frees it. */
struct pixels scaled_on_cpu(const struct pixels *from, int width, int height);

/* A decoder that has had the signature. */
struct decoder *open_decoder(bool gzipped);
void insist_decodes_to(struct decoder *decoder, const uint8_t *data, size_t size,
                       const struct pixels *expected);

/* Codes each picture of an album whole, and checks the result the first time. */
struct stills {
    struct engine *engine;
    const struct album *album;
    enum {
        AS_RLE,
        AS_GZIPPED_RLE,
        AS_PNG
    } form;

    struct coder **coders;
    struct gzipper *gzipper;
    struct bytes out;
    size_t bytes, last_bytes; /* of all the pictures, and of the latest */
    int checked;
};

void stills_code(void *context, int item);
void stills_release(struct stills *stills);

/* Desktop-4k.png on eight threads against one. */
void bench_threads(void);
