#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"
#include "codec/cpu/packing.h"

ALWAYS_INLINE uint8_t *pack_four(uint8_t *out, __m128i literals, unsigned choice)
{
    __m128i shuffle = _mm_loadu_si128((const __m128i *)packing_shuffles[choice]);
    _mm_storeu_si128((__m128i *)out, _mm_shuffle_epi8(literals, shuffle));
    return out + LITERAL_BYTES * bits_count(choice);
}

/* All eight vectors, whatever the places: a branch on them would be mispredicted. */
ALWAYS_INLINE uint8_t *write_literals(uint8_t *out, const uint32_t *row, uint64_t places)
{
    if (!places)
        return out;
#pragma GCC unroll 8
    for (int x = 0; x < TILE_SIDE; x += 8) {
        __m256i step = _mm256_sub_epi8(load(row + x), load(row + x - 1));
        __m256i literals =
            _mm256_sub_epi8(step, _mm256_shuffle_epi8(step, pixel_shuffle(0x80018001)));
        out = pack_four(out, _mm256_castsi256_si128(literals), places >> x & 15);
        out = pack_four(out, _mm256_extracti128_si256(literals, 1), places >> (x + 4) & 15);
    }
    return out;
}

ALWAYS_INLINE void keep_tile_row(uint32_t *to, const uint32_t *from)
{
#pragma GCC unroll 8
    for (int x = 0; x < TILE_SIDE; x += 8)
        _mm256_stream_si256((void *)(to + x), load(from + x));
}

#include "codec/cpu/code_tile.h"

static uint64_t find_anchors_avx2(const uint32_t *row, uint32_t *hashes)
{
    uint64_t edges = ~equal_bits(row, row + 1), rare = 0;
    for (uint64_t left = edges; left;) {
        int x = bits_lowest(left) & ~7;
        left &= ~((uint64_t)0xff << x);
        __m256i hash = _mm256_setzero_si256();
#define ADD_TAP(offset, factor)                                                                    \
    hash =                                                                                         \
        _mm256_add_epi32(hash, _mm256_mullo_epi32(load(row + x + (offset)), each((int)(factor))));
        ANCHOR_TAPS(ADD_TAP)
#undef ADD_TAP
        store(hashes + x, hash);
        __m256i top = _mm256_srli_epi32(hash, 32 - ANCHOR_RARITY_BITS);
        rare |= (uint64_t)lane_bits(_mm256_cmpeq_epi32(top, _mm256_setzero_si256())) << x;
    }
    return edges & rare;
}

void coder_kernels_avx2(struct cpu_kernels *kernels)
{
    prepare_packing_shuffles();
    kernels->find_anchors = find_anchors_avx2;
    set_tile_kernels(kernels);
}
