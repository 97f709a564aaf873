/* Makes the Huffman codes for a band's matches, and writes it as one deflate block. */
#pragma once

#include "codec/cpu/kernels.h"

/* Both return the size of the block. */
size_t block_of_tokens(const struct cpu_kernels *kernels, struct band_tokens *found, uint8_t *out);
size_t block_of_runs(const struct cpu_kernels *kernels, const uint8_t *bytes, size_t size,
                     const struct zero_run *runs, int count, struct upcoming upcoming,
                     uint8_t *out);
