#include "codec/cpu/avx512.h"
#include "codec/cpu/kernels.h"

/* A bit for each of 64 pixels that are the same in both. */
ALWAYS_INLINE uint64_t equal_bits(const uint32_t *a, const uint32_t *b)
{
    __mmask16 parts[4];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        parts[i] = _mm512_cmpeq_epi32_mask(load(a + 16 * i), load(b + 16 * i));
    return _mm512_kunpackd(_mm512_kunpackw(parts[3], parts[2]),
                           _mm512_kunpackw(parts[1], parts[0]));
}

ALWAYS_INLINE uint8_t *write_literals(uint8_t *out, const uint32_t *row, uint64_t places)
{
    if (!places)
        return out;
#pragma GCC unroll 4
    for (int x = 0; x < TILE_SIDE; x += 16) {
        __m512i step = _mm512_sub_epi8(load(row + x), load(row + x - 1));
        __m512i literals =
            _mm512_sub_epi8(step, _mm512_shuffle_epi8(step, pixel_shuffle(0x80018001)));
        uint64_t bytes = _pdep_u64(places >> x, 0x1111111111111111) * 7;
        store(out, _mm512_mask_compress_epi8(literals, bytes, literals));
        out += bits_count(bytes);
    }
    return out;
}

ALWAYS_INLINE void keep_tile_row(uint32_t *to, const uint32_t *from)
{
#pragma GCC unroll 4
    for (int x = 0; x < TILE_SIDE; x += 16)
        _mm512_stream_si512((void *)(to + x), load(from + x));
}

#include "codec/cpu/code_tile.h"

void coder_kernels_avx512(struct cpu_kernels *kernels)
{
    set_tile_kernels(kernels);
}
