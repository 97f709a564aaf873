/* Codes a strip of a key picture as it is taken in. */
#pragma once

#include "codec/cpu/kernels.h"

size_t key_strip_scratch_bytes(int width);

/* `kept` gets the strip's clean pixels. Its rows start at cache lines, and reach to a tile's end.
 */
void code_key_strip(const struct cpu_kernels *kernels, const struct pixels *from,
                    const struct pixels *kept, int strip, void *scratch, struct tile_output *out);
