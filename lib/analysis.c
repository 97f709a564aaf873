#include "lib/analysis.h"

#include <math.h>

#include "codec/png_writer.h"

#define BLANK_LEVELS 5
#define BLANK_PER_MILLE 999
#define NORMALIZED_MAX 2047
#define QUANTIZED_MAX 15

const char *const segment_names[SEGMENT_COUNT] = {"dark", "neutral", "cool", "warm"};

uint64_t histogram_pixels(const struct histogram *histogram)
{
    uint64_t pixels = 0;
    for (int segment = 0; segment < SEGMENT_COUNT; segment++)
        pixels += histogram->segments[segment];
    return pixels;
}

static bool channel_is_blank(const uint32_t *counts, uint64_t pixels)
{
    uint64_t held = 0;
    for (int level = 0; level < 256; level++) {
        held += counts[level];
        if (level >= BLANK_LEVELS)
            held -= counts[level - BLANK_LEVELS];
        if (1000 * held >= BLANK_PER_MILLE * pixels)
            return true;
    }
    return false;
}

bool histogram_is_blank(const struct histogram *histogram)
{
    uint64_t pixels = histogram_pixels(histogram);
    return channel_is_blank(histogram->red, pixels) && channel_is_blank(histogram->green, pixels) &&
           channel_is_blank(histogram->blue, pixels);
}

int histogram_normalize(uint32_t count, uint64_t pixels)
{
    return (int)(((uint64_t)count * 2 * NORMALIZED_MAX + pixels) / (2 * pixels));
}

int histogram_quantize(int normalized)
{
    return (int)lround(QUANTIZED_MAX * sqrt((double)normalized / NORMALIZED_MAX));
}

int analysis_segments_png(struct engine *engine, const struct pixels *picture,
                          struct segment_limits limits, struct bytes *png, struct error *err)
{
    struct pixels classes = {0};
    int status = engine->ops->picture_new(engine, &classes, picture->width, picture->height, err);
    if (status == 0)
        status = engine->ops->segment(engine, picture, limits, &classes, err);
    if (status == 0)
        status = png_write_once(engine, &classes, PNG_COLOURS_SEGMENTS, png, err);
    engine->ops->picture_free(engine, &classes);
    return status;
}
