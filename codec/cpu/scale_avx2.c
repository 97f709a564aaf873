#include <string.h>

#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"

/* From this unit on, the weights of one result row add up to a signed byte. */
#define LEAST_UNIT_FOR_BYTES (INT16_MAX / INT8_MAX)

/* The weighted sums of eight pixels from two rows at a time, shifted down to 16 bits. */
ALWAYS_INLINE void sum_columns(__m256i halves[2], const struct column_mix *mix, int x, int rows)
{
    __m256i zero = _mm256_setzero_si256(), sums[4] = {zero, zero, zero, zero};
#pragma GCC unroll 2
    for (int row = 0; row < rows; row += 2) {
        const uint8_t *at = mix->top + row * mix->pitch_bytes + 4 * x;
        bool paired = row + 1 < rows;
        __m256i weights = each_pair(mix->weights[row], paired ? mix->weights[row + 1] : 0);
        __m256i upper = load(at), lower = paired ? load(at + mix->pitch_bytes) : zero;
        __m256i low = _mm256_unpacklo_epi8(upper, lower), high = _mm256_unpackhi_epi8(upper, lower);
        __m256i pairs[4] = {_mm256_unpacklo_epi8(low, zero), _mm256_unpackhi_epi8(low, zero),
                            _mm256_unpacklo_epi8(high, zero), _mm256_unpackhi_epi8(high, zero)};
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            sums[i] = _mm256_add_epi32(sums[i], _mm256_madd_epi16(pairs[i], weights));
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++)
        halves[i] = _mm256_packus_epi32(_mm256_srli_epi32(sums[2 * i], AREA_COLUMN_SHIFT),
                                        _mm256_srli_epi32(sums[2 * i + 1], AREA_COLUMN_SHIFT));
}

/* The same for weights that are counted in units. They are bytes, so nothing is widened twice. */
ALWAYS_INLINE void sum_columns_in_units(__m256i halves[2], const struct column_mix *mix, int x,
                                        int rows)
{
    __m256i zero = _mm256_setzero_si256(), sums[2] = {zero, zero};
#pragma GCC unroll 2
    for (int row = 0; row < rows; row += 2) {
        const uint8_t *at = mix->top + row * mix->pitch_bytes + 4 * x;
        bool paired = row + 1 < rows;
        __m256i weights = each_half(mix->weights[row] | (paired ? mix->weights[row + 1] << 8 : 0));
        __m256i upper = load(at), lower = paired ? load(at + mix->pitch_bytes) : zero;
        __m256i pairs[2] = {_mm256_unpacklo_epi8(upper, lower), _mm256_unpackhi_epi8(upper, lower)};
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++)
            sums[i] = _mm256_add_epi16(sums[i], _mm256_maddubs_epi16(pairs[i], weights));
    }
    __m256i whole = each_half(mix->unit >> AREA_COLUMN_SHIFT);
    __m256i fraction = each_half(mix->unit << (16 - AREA_COLUMN_SHIFT));
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++)
        halves[i] = _mm256_add_epi16(_mm256_mullo_epi16(sums[i], whole),
                                     _mm256_mulhi_epu16(sums[i], fraction));
}

ALWAYS_INLINE void mix_rows(uint16_t *to, const struct column_mix *mix, int count, int rows,
                            bool in_units)
{
    __m256i reciprocal = each_half((int)mix->reciprocal), halves[2];
#pragma GCC unroll 2
    for (int x = 0; x + 8 <= count; x += 8) {
        prefetch(mix->top + rows * mix->pitch_bytes + 4 * x); /* mix_row fetches the one after */
        if (in_units)
            sum_columns_in_units(halves, mix, x, rows);
        else
            sum_columns(halves, mix, x, rows);
        __m256i low = _mm256_mulhi_epu16(halves[0], reciprocal);
        __m256i high = _mm256_mulhi_epu16(halves[1], reciprocal);
        store(to + 4 * x, _mm256_permute2x128_si256(low, high, 0x20));
        store(to + 4 * x + 16, _mm256_permute2x128_si256(low, high, 0x31));
    }
}

/* With the count of rows a constant, the weights stay in registers. */
ALWAYS_INLINE void mix_few_rows(uint16_t *to, struct column_mix mix, int count, int rows)
{
    int16_t weights[4];
    memcpy(weights, mix.weights, (size_t)rows * sizeof *weights);
    mix.weights = weights;
    if (mix.unit >= LEAST_UNIT_FOR_BYTES) {
        for (int row = 0; row < rows; row++)
            weights[row] = (int16_t)(weights[row] / mix.unit);
        mix_rows(to, &mix, count, rows, true);
    } else {
        mix_rows(to, &mix, count, rows, false);
    }
}

static void mix_columns_avx2(uint16_t *to, const struct column_mix *mix, int count)
{
    if (mix->rows == 2)
        mix_few_rows(to, *mix, count, 2);
    else if (mix->rows == 3)
        mix_few_rows(to, *mix, count, 3);
    else
        mix_rows(to, mix, count, mix->rows, false);
    for (int i = 4 * (count & ~7); i < 4 * count; i++)
        to[i] = column_mix_channel(mix, i);
}

/* Two neighbouring columns, side by side by channel, for a result pixel and the fourth after it. */
ALWAYS_INLINE __m256i gather_pairs(const uint64_t *columns, const int32_t *firsts)
{
    __m256i by_channel = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 1, 8, 9, 2, 3, 10, 11, 4, 5, 12, 13, 6, 7, 14, 15));
    return _mm256_shuffle_epi8(_mm256_loadu2_m128i((const __m128i *)&columns[firsts[4]],
                                                   (const __m128i *)&columns[firsts[0]]),
                               by_channel);
}

/* Vector i gets the sums of result pixels i and i + 4, from where the tables point. */
ALWAYS_INLINE void sum_row(__m256i sums[4], const struct row_mix *mix, int pairs,
                           bool third_is_next)
{
    const uint64_t *columns = (const uint64_t *)mix->columns;
    const int32_t *firsts = mix->firsts;
    prefetch(mix->upcoming + firsts[0]);

    sums[0] = sums[1] = sums[2] = sums[3] = _mm256_setzero_si256();
#pragma GCC unroll 2
    for (int pair = 0; pair < pairs; pair++) {
        __m256i all = load(&mix->weights[pair]);
        __m256i weights[4] = {_mm256_shuffle_epi32(all, 0x00), _mm256_shuffle_epi32(all, 0x55),
                              _mm256_shuffle_epi32(all, 0xaa), _mm256_shuffle_epi32(all, 0xff)};
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++) {
            /* The compiler keeps what was gathered for the next pixel's first pair. */
            __m256i two = third_is_next ? gather_pairs(columns, firsts + i + pair)
                                        : gather_pairs(columns + 2 * pair, firsts + i);
            sums[i] = _mm256_add_epi32(sums[i], _mm256_madd_epi16(two, weights[i]));
        }
    }
}

/* The packs put the eight pixels in order. */
ALWAYS_INLINE __m256i finish_row(const __m256i sums[4], uint32_t reciprocal)
{
    __m256i halves[2];
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        __m256i packed = _mm256_packus_epi32(_mm256_srli_epi32(sums[2 * i], AREA_ROW_SHIFT),
                                             _mm256_srli_epi32(sums[2 * i + 1], AREA_ROW_SHIFT));
        __m256i fine = _mm256_mulhi_epu16(packed, each_half((int)reciprocal));
        halves[i] =
            _mm256_srli_epi16(_mm256_add_epi16(fine, each_half(AREA_ROUNDING)), AREA_FRACTION_BITS);
    }
    return _mm256_packus_epi16(halves[0], halves[1]);
}

ALWAYS_INLINE void mix_pairs(uint32_t *to, struct row_mix mix, int count, int pairs,
                             bool third_is_next)
{
    for (int x = 0; x < count; x += 8, mix.firsts += 8, mix.weights += pairs) {
        __m256i sums[4];
        sum_row(sums, &mix, pairs, third_is_next);
        store(to + x, finish_row(sums, mix.reciprocal));
    }
}

static void mix_row_avx2(uint32_t *to, const struct row_mix *mix, int count)
{
    if (mix->pairs == 1)
        mix_pairs(to, *mix, count, 1, false);
    else if (mix->third_is_next)
        mix_pairs(to, *mix, count, 2, true);
    else if (mix->pairs == 2)
        mix_pairs(to, *mix, count, 2, false);
    else
        mix_pairs(to, *mix, count, mix->pairs, false);
}

/* For each two neighbours among eight pixels, the sums of their channels. */
ALWAYS_INLINE __m256i sum_neighbours(const uint32_t *from)
{
    __m256i by_channel = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 4, 1, 5, 2, 6, 3, 7, 8, 12, 9, 13, 10, 14, 11, 15));
    return _mm256_maddubs_epi16(_mm256_shuffle_epi8(load(from), by_channel), _mm256_set1_epi8(1));
}

static void halve_row_avx2(uint32_t *to, const uint32_t *upper, const uint32_t *lower, int count)
{
    bool past_cache = __builtin_cpu_is("amd"); /* it gains a fifth there, and loses on Intel */
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        const uint32_t *upcoming = lower + (lower - upper) + 2 * x; /* the next result row's */
        if (past_cache) {
            _mm_prefetch((const char *)upcoming, _MM_HINT_NTA);
            _mm_prefetch((const char *)(upcoming + (lower - upper)), _MM_HINT_NTA);
        } else {
            prefetch(upcoming);
            prefetch(upcoming + (lower - upper));
        }
        __m256i halves[2];
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            __m256i sums = _mm256_add_epi16(sum_neighbours(upper + 2 * x + 8 * i),
                                            sum_neighbours(lower + 2 * x + 8 * i));
            halves[i] = _mm256_srli_epi16(_mm256_add_epi16(sums, each_half(2)), 2);
        }
        store(to + x, _mm256_permute4x64_epi64(_mm256_packus_epi16(halves[0], halves[1]), 0xd8));
    }
    for (; x < count; x++)
        to[x] = halved_pixel(upper + 2 * x, lower + 2 * x);
}

/* Each half of a vector takes three pixels, and weighs them for two results. */
ALWAYS_INLINE __m256i weigh_thirds(const uint32_t *from, __m256i pairs, int weight)
{
    __m256i pixels = _mm256_loadu2_m128i((const __m128i *)(from + 6), (const __m128i *)from);
    return _mm256_maddubs_epi16(_mm256_shuffle_epi8(pixels, pairs),
                                each_half(2 * weight | weight << 8));
}

static void two_thirds_row_avx2(uint32_t *to, const uint32_t *near, const uint32_t *middle,
                                int count)
{
    __m256i pairs = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 4, 1, 5, 2, 6, 3, 7, 8, 4, 9, 5, 10, 6, 11, 7));
    ptrdiff_t pitch = near < middle ? middle - near : near - middle;
    const uint32_t *upcoming = middle + (near < middle ? 1 : 2) * pitch;
    int x = 0;
    for (int at = 0; x + 8 < count; x += 8, at += 12) { /* it reads a pixel too many */
        prefetch(upcoming + at);
        prefetch(middle + 3 * pitch + at);
        __m256i halves[2];
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            __m256i sums = _mm256_add_epi16(weigh_thirds(near + at + 3 * i, pairs, 2),
                                            weigh_thirds(middle + at + 3 * i, pairs, 1));
            halves[i] = _mm256_mulhrs_epi16(sums, each_half(ONE_NINTH));
        }
        store(to + x, _mm256_packus_epi16(halves[0], halves[1]));
    }
    for (; x < count; x++)
        to[x] = two_thirds_pixel(near, middle, x);
}

void scale_kernels_avx2(struct cpu_kernels *kernels)
{
    kernels->mix_columns = mix_columns_avx2;
    kernels->mix_row = mix_row_avx2;
    kernels->halve_row = halve_row_avx2;
    kernels->two_thirds_row = two_thirds_row_avx2;
}
