/* Checks each kernel of each engine against the scalar one, on random input, and times it. */
#pragma once

#include "codec/cpu/kernels.h"

#define TRIAL_MAX_WIDTH 1920
#define TRIAL_ROWS 80
#define RESULT_BYTES ((size_t)1 << 21)

/* One input. The picture has a black margin, and its fourth bytes are zero; `junk` has any. */
struct trial {
    struct pixels picture, earlier, junk;
    int width; /* to work on */
    uint32_t choices;
    uint8_t *result; /* zeroed, and at a cache line */
};

/* Each sets up from the trial alone, calls its kernel `times` times, and returns the size of what
 * counts as its result. */
struct check {
    const char *name;
    size_t kernel_offset;
    size_t (*run)(const struct cpu_kernels *kernels, const struct trial *trial, int times);
};

/* Up to a zeroed one. */
extern const struct check checks[];
