#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"

/* Packs each half, then closes the gap between them. */
ALWAYS_INLINE __m256i pack_lanes(__m256i pixels, __m256i packing, __m256i joining)
{
    return _mm256_permutevar8x32_epi32(_mm256_shuffle_epi8(pixels, packing), joining);
}

static void pack_samples_avx2(uint8_t *to, const uint32_t *from, int count, enum pixel_order order,
                              enum png_samples samples)
{
    __m128i picks = samples == PNG_SAMPLES_BLUE
                        ? _mm_setr_epi8(2, 6, 10, 14, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
                        : _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    __m256i to_rgbx = cleaning_shuffle(order == PIXELS_RGBX ? PIXELS_BGRX : PIXELS_RGBX);
    __m256i packing = _mm256_shuffle_epi8(to_rgbx, _mm256_broadcastsi128_si256(picks));
    __m256i joining = samples == PNG_SAMPLES_BLUE ? _mm256_setr_epi32(0, 4, 0, 0, 0, 0, 0, 0)
                                                  : _mm256_setr_epi32(0, 1, 2, 4, 5, 6, 0, 0);
    if (samples == PNG_SAMPLES_RGBA) {
        packing = pixel_shuffle(order == PIXELS_RGBX ? 0x03020100 : 0x03000102);
        joining = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    }
    ptrdiff_t step = (ptrdiff_t)8 * png_pixel_bytes(samples);
    int x = 0;
    for (; x + 32 <= count; x += 32) {
        prefetch_next_page(from + x);
        prefetch_next_page(from + x + 16);
#pragma GCC unroll 4
        for (int i = 0; i < 32; i += 8, to += step)
            store(to, pack_lanes(load(from + x + i), packing, joining));
    }
    for (; x < count; x += 8, to += step)
        store(to, pack_lanes(load_some(from + x, count - x), packing, joining));
}

ALWAYS_INLINE __m256i byte_distance(__m256i a, __m256i b)
{
    return _mm256_subs_epu8(a, b) | _mm256_subs_epu8(b, a);
}

ALWAYS_INLINE __m256i at_most(__m256i a, __m256i b)
{
    return _mm256_cmpeq_epi8(_mm256_min_epu8(a, b), a);
}

/* In 8 bits: if left and above lie on one side of the corner, the corner cannot be the nearest. */
static void paeth_row_avx2(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                           int pixel_bytes)
{
    for (int i = 0; i < count; i += 32) {
        __m256i left = load(row + i - pixel_bytes), up = load(above + i);
        __m256i corner = load(above + i - pixel_bytes);
        __m256i from_left = byte_distance(up, corner), from_up = byte_distance(left, corner);
        __m256i one_side = _mm256_cmpeq_epi8(at_most(corner, left), at_most(corner, up));
        __m256i from_corner = byte_distance(from_left, from_up) | one_side;
        __m256i guess = _mm256_blendv_epi8(corner, up, at_most(from_up, from_corner));
        guess = _mm256_blendv_epi8(guess, left,
                                   at_most(from_left, _mm256_min_epu8(from_up, from_corner)));
        store(to + i, _mm256_sub_epi8(load(row + i), guess));
    }
}

ALWAYS_INLINE uint64_t sum_of_lanes(__m256i lanes)
{
    uint32_t values[8];
    store(values, lanes);
    uint64_t sum = 0;
    for (int i = 0; i < 8; i++)
        sum += values[i];
    return sum;
}

/* ISA-L's takes a tenth of the whole PNG's time. The zeros after the bytes fill the last vector. */
static uint32_t adler_avx2(const uint8_t *bytes, size_t size)
{
    const size_t stretch_bytes = 16384; /* no lane overflows */
    __m256i zero = _mm256_setzero_si256(), ones = each_half(1);
    __m256i weights = _mm256_setr_epi8(32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18,
                                       17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1);
    uint32_t adler = 1;
    for (size_t start = 0; start < size; start += stretch_bytes) {
        size_t count = size - start < stretch_bytes ? size - start : stretch_bytes, at = 0;
        __m256i plain = zero, earlier = zero, weighted = zero;
#pragma GCC unroll 4
        for (; at < count; at += 32) {
            __m256i next = load(bytes + start + at);
            earlier = _mm256_add_epi32(earlier, plain);
            plain = _mm256_add_epi32(plain, _mm256_sad_epu8(next, zero));
            weighted = _mm256_add_epi32(
                weighted, _mm256_madd_epi16(_mm256_maddubs_epi16(next, weights), ones));
        }
        struct row_sums sums = {sum_of_lanes(plain),
                                32 * sum_of_lanes(earlier) + sum_of_lanes(weighted)};
        sums.weighted -= (at - count) * sums.plain;
        adler = adler_add_row(adler, sums, (int)count);
    }
    return adler;
}

ALWAYS_INLINE uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(a), load(b)));
}

#include "codec/cpu/code_band.h"

void deflate_kernels_avx2(struct cpu_kernels *kernels)
{
    kernels->pack_samples = pack_samples_avx2;
    kernels->paeth_row = paeth_row_avx2;
    kernels->adler = adler_avx2;
    set_band_kernels(kernels);
}
