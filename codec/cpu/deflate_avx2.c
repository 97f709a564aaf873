#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"

static void pack_samples_avx2(uint8_t *to, const uint32_t *from, int count, enum pixel_order order,
                              enum png_samples samples)
{
    __m128i picks = samples == PNG_SAMPLES_BLUE
                        ? _mm_setr_epi8(2, 6, 10, 14, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
                        : _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    __m256i to_rgbx = cleaning_shuffle(order == PIXELS_RGBX ? PIXELS_BGRX : PIXELS_RGBX);
    __m256i packing = _mm256_shuffle_epi8(to_rgbx, _mm256_broadcastsi128_si256(picks));
    ptrdiff_t half_bytes = (ptrdiff_t)4 * png_pixel_bytes(samples);
    for (int x = 0; x < count; x += 8, to += 2 * half_bytes) {
        __m256i packed = _mm256_shuffle_epi8(load_some(from + x, count - x), packing);
        _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(packed));
        _mm_storeu_si128((__m128i *)(to + half_bytes), _mm256_extracti128_si256(packed, 1));
    }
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

ALWAYS_INLINE int same_bytes(const uint8_t *a, const uint8_t *b)
{
    return (int)_tzcnt_u32(~(unsigned)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(a), load(b))));
}

#include "codec/cpu/code_band.h"

void deflate_kernels_avx2(struct cpu_kernels *kernels)
{
    kernels->pack_samples = pack_samples_avx2;
    kernels->paeth_row = paeth_row_avx2;
    kernels->find_tokens = find_tokens;
    kernels->write_tokens = write_tokens;
}
