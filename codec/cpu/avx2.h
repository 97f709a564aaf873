/* Small steps that the AVX2 kernels share. A vector holds eight pixels. */
#pragma once

#include <immintrin.h>

#include "codec/rules/colour.h"

ALWAYS_INLINE __m256i load(const void *from)
{
    return _mm256_loadu_si256((const __m256i *)from);
}

ALWAYS_INLINE void store(void *to, __m256i vector)
{
    _mm256_storeu_si256((__m256i *)to, vector);
}

/* It cannot fault. */
ALWAYS_INLINE void prefetch(const void *at)
{
    _mm_prefetch((const char *)at, _MM_HINT_T0);
}

/* The hardware stops fetching ahead at the end of each page. */
ALWAYS_INLINE void prefetch_next_page(const void *at)
{
    prefetch((const char *)at + 4096);
}

ALWAYS_INLINE __m256i each(int value)
{
    return _mm256_set1_epi32(value);
}

/* In both halves of every lane. */
ALWAYS_INLINE __m256i each_half(int value)
{
    return _mm256_set1_epi16((short)value);
}

/* Two 16-bit factors in every lane, for _mm256_madd_epi16. */
ALWAYS_INLINE __m256i each_pair(int low, int high)
{
    return each((int)((uint32_t)high << 16 | (uint16_t)low));
}

ALWAYS_INLINE bool is_zero(__m256i vector)
{
    return _mm256_testz_si256(vector, vector);
}

ALWAYS_INLINE unsigned lane_bits(__m256i lanes)
{
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(lanes));
}

/* All ones in the first `count` lanes. */
ALWAYS_INLINE __m256i first_lanes(int count)
{
    return _mm256_cmpgt_epi32(each(count), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
}

/* These two touch no more than `count` pixels. The others read as 0. */
ALWAYS_INLINE __m256i load_some(const uint32_t *from, int count)
{
    return count >= 8 ? load(from) : _mm256_maskload_epi32((const int *)from, first_lanes(count));
}

ALWAYS_INLINE void store_some(uint32_t *to, __m256i vector, int count)
{
    if (count >= 8)
        store(to, vector);
    else
        _mm256_maskstore_epi32((int *)to, first_lanes(count), vector);
}

/* A byte shuffle that does the same to every pixel. A byte of 0x80 in the pattern gives zero. */
ALWAYS_INLINE __m256i pixel_shuffle(uint32_t pattern)
{
    return _mm256_add_epi8(each((int)pattern),
                           _mm256_setr_epi32(0, 0x04040404, 0x08080808, 0x0c0c0c0c, 0, 0x04040404,
                                             0x08080808, 0x0c0c0c0c));
}

#define SHUFFLE_KEEP 0x80020100
#define SHUFFLE_SWAP 0x80000102

ALWAYS_INLINE __m256i cleaning_shuffle(enum pixel_order order)
{
    return pixel_shuffle(order == PIXELS_RGBX ? SHUFFLE_SWAP : SHUFFLE_KEEP);
}

ALWAYS_INLINE __m256i luma_lanes(__m256i pixels, enum pixel_order order)
{
    __m256i outer =
        order == PIXELS_RGBX ? each_pair(LUMA_RED, LUMA_BLUE) : each_pair(LUMA_BLUE, LUMA_RED);
    __m256i sum =
        _mm256_add_epi32(_mm256_madd_epi16(_mm256_and_si256(pixels, each(0x00ff00ff)), outer),
                         _mm256_madd_epi16(_mm256_srli_epi16(pixels, 8), each_pair(LUMA_GREEN, 0)));
    return _mm256_srli_epi32(_mm256_add_epi32(sum, each(1 << (LUMA_BITS - 1))), LUMA_BITS);
}

ALWAYS_INLINE __m256i gray_lanes(__m256i levels)
{
    return _mm256_shuffle_epi8(levels, pixel_shuffle(0x80000000));
}

ALWAYS_INLINE uint32_t equal_bits_32(const uint32_t *a, const uint32_t *b)
{
    __m256i low = _mm256_packs_epi32(_mm256_cmpeq_epi32(load(a), load(b)),
                                     _mm256_cmpeq_epi32(load(a + 8), load(b + 8)));
    __m256i high = _mm256_packs_epi32(_mm256_cmpeq_epi32(load(a + 16), load(b + 16)),
                                      _mm256_cmpeq_epi32(load(a + 24), load(b + 24)));
    return (uint32_t)_mm256_movemask_epi8(_mm256_permutevar8x32_epi32(
        _mm256_packs_epi16(low, high), _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

/* A bit for each of 64 pixels that are the same in both. */
ALWAYS_INLINE uint64_t equal_bits(const uint32_t *a, const uint32_t *b)
{
    return equal_bits_32(a, b) | (uint64_t)equal_bits_32(a + 32, b + 32) << 32;
}
