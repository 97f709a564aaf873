#include <string.h>

#include "codec/cpu/kernels.h"
#include "codec/cpu/neon.h"
#include "codec/cpu/packing.h"

ALWAYS_INLINE uint8x16_t equal_sixteen(const uint32_t *a, const uint32_t *b)
{
    uint32x4_t equal[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        equal[i] = vceqq_u32(vld1q_u32(a + 4 * i), vld1q_u32(b + 4 * i));
    return narrowed(equal);
}

/* A bit for each of 64 pixels that are the same in both. */
ALWAYS_INLINE uint64_t equal_bits(const uint32_t *a, const uint32_t *b)
{
    return bits_of_bytes(equal_sixteen(a, b), equal_sixteen(a + 16, b + 16),
                         equal_sixteen(a + 32, b + 32), equal_sixteen(a + 48, b + 48));
}

ALWAYS_INLINE uint8_t *write_literals(uint8_t *out, const uint32_t *row, uint64_t places)
{
    while (places) {
        int x = bits_lowest(places) & ~3;
        unsigned choice = places >> x & 15;
        places ^= (uint64_t)choice << x;
        uint8x16_t step = load(row + x) - load(row + x - 1);
        uint8x16_t literals = step - vqtbl1q_u8(step, pixel_shuffle(0x80018001));
        vst1q_u8(out, vqtbl1q_u8(literals, load(packing_shuffles[choice])));
        out += LITERAL_BYTES * (0x4332322132212110 >> 4 * choice & 7); /* the count of its bits */
    }
    return out;
}

/* ARM cores see by themselves that whole lines are written, and do not read them first. */
ALWAYS_INLINE void keep_tile_row(uint32_t *to, const uint32_t *from)
{
    memcpy(to, from, TILE_SIDE * sizeof *to);
}

#include "codec/cpu/code_tile.h"

static uint64_t find_anchors_neon(const uint32_t *row, uint32_t *hashes)
{
    uint64_t edges = ~equal_bits(row, row + 1), rare = 0;
    for (uint64_t left = edges; left;) {
        int x = bits_lowest(left) & ~3;
        left &= ~((uint64_t)15 << x);
        uint32x4_t hash = vdupq_n_u32(0);
#define ADD_TAP(offset, factor) hash = vmlaq_n_u32(hash, vld1q_u32(row + x + (offset)), factor);
        ANCHOR_TAPS(ADD_TAP)
#undef ADD_TAP
        vst1q_u32(hashes + x, hash);
        rare |= (uint64_t)vaddvq_u32(vceqzq_u32(hash >> (32 - ANCHOR_RARITY_BITS)) &
                                     (uint32x4_t){1, 2, 4, 8})
                << x;
    }
    return edges & rare;
}

void coder_kernels_neon(struct cpu_kernels *kernels)
{
    prepare_packing_shuffles();
    kernels->find_anchors = find_anchors_neon;
    set_tile_kernels(kernels);
}
