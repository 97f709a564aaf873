#include <string.h>

#include "codec/cpu/kernels.h"
#include "codec/cpu/scalar.h"

static uint8_t *write_literals(uint8_t *out, const uint32_t *row, uint64_t places)
{
    for (; places; places &= places - 1) {
        int x = bits_lowest(places);
        uint32_t literal = literal_of(row[x], row[x - 1]);
        for (int byte = 0; byte < LITERAL_BYTES; byte++)
            *out++ = (uint8_t)(literal >> 8 * byte);
    }
    return out;
}

ALWAYS_INLINE void keep_tile_row(uint32_t *to, const uint32_t *from)
{
    memcpy(to, from, TILE_SIDE * sizeof *to);
}

#include "codec/cpu/code_tile.h"

static uint64_t find_anchors_scalar(const uint32_t *row, uint32_t *hashes)
{
    uint64_t anchors = 0;
    for (int x = 0; x < TILE_SIDE; x++) {
        if (row[x] == row[x + 1])
            continue;
        hashes[x] = anchor_hash(row + x);
        anchors |= (uint64_t)anchor_hash_is_rare(hashes[x]) << x;
    }
    return anchors;
}

void coder_kernels_scalar(struct cpu_kernels *kernels)
{
    kernels->find_anchors = find_anchors_scalar;
    set_tile_kernels(kernels);
}
