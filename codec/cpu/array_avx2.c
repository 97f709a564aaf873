/* Samples that lie side by side go eight at a time. Any others, and the end of a row, go singly. */
#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"

/* With NaN as its first operand, a maximum gives its second. */
ALWAYS_INLINE __m256i float_levels(__m256i bits)
{
    __m256 value = _mm256_max_ps(_mm256_castsi256_ps(bits), _mm256_setzero_ps());
    return _mm256_cvtps_epi32(_mm256_min_ps(value, _mm256_set1_ps(1)) * _mm256_set1_ps(255));
}

ALWAYS_INLINE __m128i double_levels(const uint8_t *from)
{
    __m256d value = _mm256_max_pd(_mm256_castsi256_pd(load(from)), _mm256_setzero_pd());
    return _mm256_cvtpd_epi32(_mm256_min_pd(value, _mm256_set1_pd(1)) * _mm256_set1_pd(255));
}

ALWAYS_INLINE __m256i eight_levels(const uint8_t *from, enum sample_type type)
{
    if (type == SAMPLE_FLOAT64)
        return _mm256_setr_m128i(double_levels(from), double_levels(from + 32));
    if (type == SAMPLE_FLOAT32)
        return float_levels(load(from));
    __m256i bits = _mm256_cvtepu16_epi32(_mm_loadu_si128((const __m128i *)from));
    if (type == SAMPLE_BFLOAT16)
        return float_levels(_mm256_slli_epi32(bits, 16));
    return _mm256_andnot_si256(
        _mm256_cmpgt_epi32(bits, each(FLOAT16_INFINITY)),
        float_levels(_mm256_add_epi32(_mm256_slli_epi32(bits, 13), each(FLOAT16_REBIAS))));
}

static void quantize_samples_avx2(uint8_t *to, const uint8_t *from, ptrdiff_t stride_bytes,
                                  int count, enum sample_type type)
{
    int i = 0;
    for (; stride_bytes == sample_bytes(type) && i + 8 <= count; i += 8) {
        __m256i levels = eight_levels(from + i * stride_bytes, type);
        __m128i halves =
            _mm_packs_epi32(_mm256_castsi256_si128(levels), _mm256_extracti128_si256(levels, 1));
        _mm_storel_epi64((__m128i *)(to + i), _mm_packus_epi16(halves, halves));
    }
    for (; i < count; i++)
        to[i] = (uint8_t)sample_level(from + i * stride_bytes, type);
}

ALWAYS_INLINE __m256i channel_lanes(const uint8_t *from, int shift)
{
    return _mm256_slli_epi32(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)from)), shift);
}

/* These two return how many pixels they have done. */

static int gather_planar(uint32_t *to, struct array row, int count)
{
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        __m256i colours = channel_lanes(row.red + x, 16) | channel_lanes(row.green + x, 8) |
                          channel_lanes(row.blue + x, 0);
        if (row.alpha)
            colours |= channel_lanes(row.alpha + x, 24);
        store(to + x, colours);
    }
    return x;
}

/* Its loads reach into the two pixels after the eight. */
static int gather_interleaved(uint32_t *to, struct array row, int count)
{
    int step = (int)row.column_stride_bytes, x = 0;
    const uint8_t *from = row.red < row.blue ? row.red : row.blue;
    uint32_t pattern = row.red < row.blue ? SHUFFLE_SWAP : SHUFFLE_KEEP;
    __m256i starts = _mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3);
    __m256i shuffle = _mm256_add_epi8(each((int)(row.alpha ? pattern ^ 0x83000000 : pattern)),
                                      _mm256_mullo_epi32(starts, each(step * 0x01010101)));
    for (; x + 10 <= count; x += 8, from += 8 * step) {
        prefetch_next_page(from);
        __m256i bytes =
            _mm256_loadu2_m128i((const __m128i *)(from + 4 * step), (const __m128i *)from);
        store(to + x, _mm256_shuffle_epi8(bytes, shuffle));
    }
    return x;
}

static void gather_row_avx2(uint32_t *to, const struct array *row, int count)
{
    int x = row->column_stride_bytes == 1 ? gather_planar(to, *row, count)
            : array_is_interleaved(row)   ? gather_interleaved(to, *row, count)
                                          : 0;
    for (; x < count; x++)
        to[x] = array_pixel(row, SAMPLE_UINT8, x * row->column_stride_bytes);
}

void array_kernels_avx2(struct cpu_kernels *kernels)
{
    kernels->quantize_samples = quantize_samples_avx2;
    kernels->gather_row = gather_row_avx2;
}
