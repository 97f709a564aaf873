/* Decodes one JPEG as far as its YUV planes, leaving the colour conversion to the engine. */
#pragma once

#include "capture/video/frame_pair.h"

struct jpeg_frame {
    struct yuv_planes yuv;
    struct pixels pixels; /* in its place for a JPEG with no such planes, as an RGB one */
    bool by_gpu;
};

/* The result lies in frames->next. FAULT_CORRUPT for a corrupt one, and FAULT_TOO_LARGE for one too
 * large. */
int jpeg_frame_decode(const uint8_t *data, size_t size, struct frame_pair *frames,
                      struct jpeg_frame *out, struct error *err);
