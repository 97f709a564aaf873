/* Codes what a video map covers as one lossy picture after another, at a rate that may change. */
#pragma once

#include "codec/message.h"
#include "server/drafts/video_map.h"

struct lossy_input {
    const struct pixels *screen; /* readable over the whole square of each tile */
    const struct video_map *map; /* some tile has a cover */
    int64_t now_us;
    int64_t interval_us; /* until the next, as estimated */
    double bytes_per_s;
};

/* The first member of each kind's own struct. */
struct lossy_coder {
    /* Appends to the draft's data, and sets its codec and area. */
    int (*code)(struct lossy_coder *coder, const struct lossy_input *input, struct draft *draft,
                struct error *err);
    void (*free)(struct lossy_coder *coder);
};

#define VP8_MAX_SIDE 16383

/* NULL if memory runs out. A `seekable` one makes a key frame every few seconds. */
struct lossy_coder *vp8_coder_new(bool seekable);
struct lossy_coder *jpeg_coder_new(void);
