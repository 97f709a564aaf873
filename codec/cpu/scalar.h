/* The step that the scalar coder and the scalar deflate share. */
#pragma once

#include <stdint.h>

/* A bit for each of 64 pixels that are the same in both. */
static inline uint64_t equal_bits(const uint32_t *a, const uint32_t *b)
{
    uint64_t bits = 0;
    for (int i = 0; i < 64; i++)
        bits |= (uint64_t)(a[i] == b[i]) << i;
    return bits;
}
