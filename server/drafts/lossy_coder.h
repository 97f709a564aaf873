/* Codes what a video map covers as one lossy picture after another. */
#pragma once

#include "codec/message.h"
#include "server/drafts/video_map.h"

/* The side of a macroblock, in both codecs. */
#define BLOCK_SIDE 16

/* A quantizer is the step of each coefficient of an orthonormal DCT. */
#define FINEST_QUANTIZER 8.5 /* about 41 dB */
#define COARSEST_QUANTIZER 142

struct frame_budget {
    double bytes_per_s;
    int64_t interval_us; /* until the next frame, as estimated */
};

static inline double frame_bytes(struct frame_budget budget)
{
    return budget.bytes_per_s * (double)budget.interval_us / US_PER_S;
}

struct lossy_input {
    const struct pixels *screen; /* readable over the whole square of each tile */
    const struct video_map *map; /* some tile has a cover */
    int64_t now_us;
    double finest, coarsest;    /* quantizers */
    struct frame_budget budget; /* chooses between those */
    bool is_video;
    bool is_key; /* it must not refer to the last picture */
};

/* The first member of each kind's own struct. */
struct lossy_coder {
    /* Appends to the draft's data, and sets its codec and area. Returns 1 if it has coded all that
     * is covered, and 0 if what needed no repainting has stayed as it was. */
    int (*code)(struct lossy_coder *coder, const struct lossy_input *input, struct draft *draft,
                struct error *err);
    /* Gives the draft that it last made as a client sees it. The caller frees `out`. */
    int (*decode)(struct lossy_coder *coder, const struct draft *draft, struct pixels *out,
                  struct error *err);
    void (*free)(struct lossy_coder *coder);
    double quantizer; /* of the last picture */
};

#define VP8_MAX_SIDE 16383

/* NULL if memory runs out. A `seekable` one makes a key frame every few seconds. */
struct lossy_coder *vp8_coder_new(bool seekable);
struct lossy_coder *jpeg_coder_new(void);

/* The whole macroblocks that a rectangle touches. */
struct rect blocks_around(struct rect box);

/* Fills a square of a tile's size with what is covered of it. The rest never shows, so it is made
 * cheap to code: the edges are repeated to the end of their macroblocks, and then comes gray. */
void lossy_fill_tile(const struct pixels *to, const struct pixels *screen,
                     const struct map_tile *tile);
