#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"

/* Each half is packed and stored by itself, which costs less than closing the gap between them. */
ALWAYS_INLINE void store_packed(uint8_t *to, ptrdiff_t half_bytes, __m256i pixels, __m256i packing)
{
    __m256i packed = _mm256_shuffle_epi8(pixels, packing);
    _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(packed));
    _mm_storeu_si128((__m128i *)(to + half_bytes), _mm256_extracti128_si256(packed, 1));
}

static void pack_samples_avx2(uint8_t *to, const uint32_t *from, int count, enum pixel_order order,
                              enum png_samples samples)
{
    __m128i picks = samples == PNG_SAMPLES_BLUE
                        ? _mm_setr_epi8(2, 6, 10, 14, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
                        : _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    __m256i to_rgbx = cleaning_shuffle(order == PIXELS_RGBX ? PIXELS_BGRX : PIXELS_RGBX);
    __m256i packing = _mm256_shuffle_epi8(to_rgbx, _mm256_broadcastsi128_si256(picks));
    if (samples == PNG_SAMPLES_RGBA)
        packing = pixel_shuffle(order == PIXELS_RGBX ? 0x03020100 : 0x03000102);
    ptrdiff_t step = (ptrdiff_t)8 * png_pixel_bytes(samples);
    int x = 0;
    for (; x + 32 <= count; x += 32) {
        prefetch_next_page(from + x);
        prefetch_next_page(from + x + 16);
#pragma GCC unroll 4
        for (int i = 0; i < 32; i += 8, to += step)
            store_packed(to, step / 2, load(from + x + i), packing);
    }
    for (; x < count; x += 8, to += step)
        store_packed(to, step / 2, load_some(from + x, count - x), packing);
}

/* Those of `far` that are at least twice `near`. The others are zero. */
ALWAYS_INLINE __m256i if_twice(__m256i far, __m256i near)
{
    __m256i lacking = _mm256_subs_epu8(near, _mm256_subs_epu8(far, near));
    return far & _mm256_cmpeq_epi8(lacking, _mm256_setzero_si256());
}

/* Paeth's guess is the corner, unless the lower of left and above lies twice as far below it as the
 * higher lies above it, or the other way round. Then it is that one. This needs only 8 bits. */
static void paeth_row_avx2(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                           int pixel_bytes)
{
    for (int i = 0; i < count; i += 32) {
        __m256i left = load(row + i - pixel_bytes), up = load(above + i);
        __m256i corner = load(above + i - pixel_bytes);
        __m256i down = _mm256_subs_epu8(corner, _mm256_min_epu8(left, up));
        __m256i rise = _mm256_subs_epu8(_mm256_max_epu8(left, up), corner);
        __m256i guess =
            _mm256_add_epi8(corner, _mm256_sub_epi8(if_twice(rise, down), if_twice(down, rise)));
        store(to + i, _mm256_sub_epi8(load(row + i), guess));
    }
}

/* The instruction rounds up, so it is given the complements. */
static void average_row_avx2(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                             int pixel_bytes)
{
    for (int i = 0; i < count; i += 32) {
        __m256i guess = ~_mm256_avg_epu8(~load(row + i - pixel_bytes), ~load(above + i));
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

/* Sums of the vectors so far: of their bytes, of those of the vectors before each, and of each byte
 * times its distance from its vector's end. */
struct adler_lanes {
    __m256i plain, earlier, weighted;
};

/* At most 16, so that all can be added in 16 bits, and only the totals multiplied. Whole halves are
 * added, and their odd bytes are taken out afterwards. */
ALWAYS_INLINE void add_vectors(struct adler_lanes *sums, const uint8_t *bytes, int count)
{
    __m256i both = _mm256_setzero_si256(), odd = both, earlier_both = both, earlier_odd = both;
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        __m256i next = load(bytes + 32 * i);
        earlier_both = _mm256_add_epi16(earlier_both, both);
        earlier_odd = _mm256_add_epi16(earlier_odd, odd);
        both = _mm256_add_epi16(both, next);
        odd = _mm256_add_epi16(odd, _mm256_srli_epi16(next, 8));
        __asm__("" : "+x"(both), "+x"(odd), "+x"(earlier_both), "+x"(earlier_odd));
    }
    __m256i even = _mm256_sub_epi16(both, _mm256_slli_epi16(odd, 8)), ones = each_half(1);
    __m256i earlier_even = _mm256_sub_epi16(earlier_both, _mm256_slli_epi16(earlier_odd, 8));
    __m256i weights = _mm256_setr_epi16(32, 30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2);
    sums->earlier = _mm256_add_epi32(
        _mm256_add_epi32(sums->earlier, _mm256_mullo_epi32(sums->plain, each(count))),
        _mm256_add_epi32(_mm256_madd_epi16(earlier_even, ones),
                         _mm256_madd_epi16(earlier_odd, ones)));
    sums->plain =
        _mm256_add_epi32(sums->plain, _mm256_madd_epi16(_mm256_add_epi16(even, odd), ones));
    sums->weighted = _mm256_add_epi32(
        sums->weighted, _mm256_add_epi32(_mm256_madd_epi16(even, weights),
                                         _mm256_madd_epi16(odd, _mm256_sub_epi16(weights, ones))));
}

/* ISA-L's takes a tenth of the whole PNG's time. The zeros after the bytes fill the last vector. */
static uint32_t adler_avx2(uint32_t adler, const uint8_t *bytes, size_t size)
{
    const size_t stretch_bytes = 16384; /* no lane overflows */
    for (size_t start = 0; start < size; start += stretch_bytes) {
        int count = (int)(size - start < stretch_bytes ? size - start : stretch_bytes);
        int vectors = divide_up(count, 32), at = 0;
        struct adler_lanes lanes = {0};
        for (; at + 16 <= vectors; at += 16)
            add_vectors(&lanes, bytes + start + 32 * at, 16);
        add_vectors(&lanes, bytes + start + 32 * at, vectors - at);
        struct row_sums sums = {sum_of_lanes(lanes.plain),
                                32 * sum_of_lanes(lanes.earlier) + sum_of_lanes(lanes.weighted)};
        sums.weighted -= (uint64_t)(32 * vectors - count) * sums.plain;
        adler = adler_add_row(adler, sums, count);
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
    kernels->average_row = average_row_avx2;
    kernels->adler = adler_avx2;
    set_band_kernels(kernels);
}
