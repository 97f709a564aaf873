/* Figures and pictures derived from an engine picture. docs/analysis.md gives the formulas. */
#pragma once

#include "base/bytes.h"
#include "codec/engine.h"

#define DEFAULT_DARK_BELOW 64
#define DEFAULT_NEUTRAL_BELOW 48

/* "dark", "neutral", "cool", "warm" */
extern const char *const segment_names[SEGMENT_COUNT];

uint64_t histogram_pixels(const struct histogram *histogram);
bool histogram_is_blank(const struct histogram *histogram);
int histogram_normalize(uint32_t count, uint64_t pixels);
int histogram_quantize(int normalized);

/* Appends a palette PNG of each pixel's class. */
int analysis_segments_png(struct engine *engine, const struct pixels *picture,
                          struct segment_limits limits, struct bytes *png, struct error *err);
