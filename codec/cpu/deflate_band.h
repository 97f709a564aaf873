/* Deflates one band of a PNG: filters its rows, finds matches, and writes Huffman codes. */
#pragma once

#include "codec/cpu/kernels.h"

struct band_job {
    const struct cpu_kernels *kernels;
    struct band_place place;
    enum png_samples samples;
    struct upcoming upcoming;
};

size_t deflate_band_scratch_bytes(int width, enum png_samples samples);

/* `memory` has that many bytes, and `out` has png_band_max_bytes. */
struct deflated_band deflate_band(const struct band_job *job, void *memory, uint8_t *out);
