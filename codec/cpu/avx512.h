/* Small steps that the AVX-512 kernels share. A vector holds sixteen pixels. */
#pragma once

#include <immintrin.h>

#include "base/bits.h"
#include "base/pixels.h"

ALWAYS_INLINE __m512i load(const void *from)
{
    return _mm512_loadu_si512(from);
}

ALWAYS_INLINE void store(void *to, __m512i vector)
{
    _mm512_storeu_si512(to, vector);
}

/* These two touch no more than `count` pixels. The others read as 0. */
ALWAYS_INLINE __m512i load_some(const uint32_t *from, int count)
{
    return count >= 16 ? load(from) : _mm512_maskz_loadu_epi32((__mmask16)bits_below(count), from);
}

ALWAYS_INLINE void store_some(uint32_t *to, __m512i vector, int count)
{
    if (count >= 16)
        store(to, vector);
    else
        _mm512_mask_storeu_epi32(to, (__mmask16)bits_below(count), vector);
}

/* A byte shuffle that does the same to every pixel. A byte of 0x80 in the pattern gives zero. */
ALWAYS_INLINE __m512i pixel_shuffle(uint32_t pattern)
{
    return _mm512_add_epi8(_mm512_set1_epi32((int)pattern),
                           _mm512_set4_epi32(0x0c0c0c0c, 0x08080808, 0x04040404, 0));
}

/* 0 to 63. */
ALWAYS_INLINE __m512i byte_numbers(void)
{
    return _mm512_add_epi64(_mm512_set1_epi64(0x0706050403020100),
                            _mm512_setr_epi64(0, 0x0808080808080808, 0x1010101010101010,
                                              0x1818181818181818, 0x2020202020202020,
                                              0x2828282828282828, 0x3030303030303030,
                                              0x3838383838383838));
}
