/* A picture that others are compared with, kept on their engine. */
#pragma once

#include "base/bytes.h"
#include "codec/engine.h"

#define IGNORED_MAX_RECTS 256

/* What a comparison leaves out. A zeroed struct is nothing. */
struct ignored {
    struct rect rects[IGNORED_MAX_RECTS]; /* they may reach outside the picture */
    int count;
    bool transparent; /* the pixels of a baseline file whose alpha is 0 */
};

struct diff_options {
    int threshold;
    int max_pixels; /* that may differ in a match */
    enum diff_mode mode;
    const struct ignored *ignored; /* borrowed */
    double min_score;              /* 1 for equal pixels, or 0 if it was not given */
    const struct needle *needle;   /* borrowed, from baseline_make_needle; or NULL */
};

/* Start it zeroed. */
struct baseline {
    struct pixels picture;
    struct pixels holes;    /* if it has any: black but for the transparent pixels */
    struct pixels forgiven; /* black in the pixels that spoil the score */
    double score;           /* of the last comparison that had a needle */
};

/* Prepares a baseline file, in host memory, for comparisons with a score. That takes a while. It
 * gives NULL if the options ask for equal pixels, or ignore them all. The caller frees it. */
int baseline_make_needle(struct needle **out, const struct pixels *file,
                         const struct diff_options *options, struct error *err);

/* What a needle and its comparisons add, in pictures of their size. */
#define BASELINE_SCORE_PICTURES 6

void baseline_release(struct baseline *baseline, struct engine *engine);

/* Gives it that size, and leaves its picture to be drawn. */
int baseline_resize(struct baseline *baseline, struct engine *engine, int width, int height,
                    struct error *err);

/* Copies any pixels. With `transparent` they are in host memory, with alpha in the fourth byte. */
int baseline_set(struct baseline *baseline, struct engine *engine, const struct pixels *from,
                 bool transparent, struct error *err);

/* Makes it equal to an engine picture of its size in the ignored rectangles. */
int baseline_excuse(struct baseline *baseline, struct engine *engine, const struct pixels *picture,
                    const struct ignored *ignored, struct error *err);

/* Compares an engine picture with it. FAULT_INVALID, with both sizes, if those differ. Unless `png`
 * is NULL, the difference is appended to that, and takes the baseline's place. */
int baseline_compare(struct baseline *baseline, struct engine *engine, const struct pixels *picture,
                     const struct diff_options *options, struct diff_result *out, struct bytes *png,
                     struct error *err);

static inline bool diff_is_scored(const struct diff_options *options)
{
    return options->min_score > 0 && options->min_score < 1;
}

static inline bool diff_is_match(const struct diff_result *result,
                                 const struct diff_options *options)
{
    return result->changed_pixels <= (uint64_t)options->max_pixels;
}
