/* The picture before or after a step: a part of the stream's picture, with a patch, and scaled.
 * docs/format.md defines it. */
#pragma once

#include "codec/engine.h"

struct step_picture {
    int64_t number;
    bool gray;
    int width, height;
    int canvas_width, canvas_height;
    int left, top;     /* of the copy, on the canvas */
    struct rect copy;  /* in the stream's picture; it may be empty */
    struct rect patch; /* on the canvas; empty for none */
};

/* Reads a message's payload, which refers to `stream`: the exact picture, with no data before the
 * first. `out` is in host memory, for the caller to free. FAULT_CORRUPT if the message is faulty.
 */
int step_picture_decode(const uint8_t *payload, size_t size, const struct pixels *stream,
                        struct engine *engine, int64_t *number, struct pixels *out,
                        struct error *err);
