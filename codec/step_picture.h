/* The picture before or after a step: a part of the stream's picture, with a patch, and scaled.
 * docs/format.md defines it. */
#pragma once

#include "codec/engine.h"

struct step_picture {
    int64_t number;
    bool gray;
    int width, height;
    int canvas_width, canvas_height;
    int left, top;       /* of the copy, on the canvas */
    struct rect copy;    /* in the stream's picture; it may be empty */
    struct rect patch;   /* on the canvas; empty for none */
    const uint8_t *body; /* of the patch, in a message that has been read */
    size_t body_bytes;
};

/* For both, `stream` is the exact picture at the message, and has no data before the first.
 * FAULT_CORRUPT if the message is faulty. The first borrows the payload. The second gives a
 * picture in host memory, for the caller to free. */
int step_picture_read(struct step_picture *out, const uint8_t *payload, size_t size,
                      const struct pixels *stream, struct error *err);
int step_picture_draw(const struct step_picture *picture, const struct pixels *stream,
                      struct engine *engine, struct pixels *out, struct error *err);
