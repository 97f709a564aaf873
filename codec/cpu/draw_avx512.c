#include <string.h>

#include "codec/cpu/avx512.h"
#include "codec/cpu/kernels.h"

/* Once a tile has changed, its other rows are stored unseen. Until then they are only read. */
ALWAYS_INLINE uint8_t take_tile_row(uint32_t *to, const uint32_t *from, const uint32_t *against,
                                    int count, __m512i cleaning, uint8_t state, bool past_cache)
{
    __m512i pixels[4], differences = _mm512_setzero_si512();
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++)
        pixels[i] = _mm512_shuffle_epi8(load_some(from + 16 * i, count - 16 * i), cleaning);
    if (past_cache && state & TILE_CHANGED) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            _mm512_stream_si512((void *)(to + 16 * i), pixels[i]);
        return state;
    }
    if (!(state & TILE_CHANGED)) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            differences |= pixels[i] ^ load_some(against + 16 * i, count - 16 * i);
        state |= _mm512_test_epi32_mask(differences, differences) ? TILE_CHANGED : 0;
    }
    if (state) {
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            store_some(to + 16 * i, pixels[i], count - 16 * i);
    }
    return state;
}

static void take_row_avx512(const struct row_to_take *given)
{
    struct row_to_take row = *given;
    __m512i cleaning = pixel_shuffle(row.order == PIXELS_RGBX ? 0x80000102 : 0x80020100);
    uint8_t *state = row.tile_states;
    int x = 0;
    for (; x + TILE_SIDE <= row.count; x += TILE_SIDE, state++)
        *state = take_tile_row(row.to + x, row.from + x, row.against + x, TILE_SIDE, cleaning,
                               *state, row.past_cache);
    if (x < row.count)
        *state = take_tile_row(row.to + x, row.from + x, row.against + x, row.count - x, cleaning,
                               *state, false);
}

/* Up to sixteen pixels, from two rows at a time. */
ALWAYS_INLINE void mix_some_columns(uint16_t *to, const struct column_mix *mix, int x, int count,
                                    int rows)
{
    __m512i zero = _mm512_setzero_si512(), sums[4] = {zero, zero, zero, zero};
    /* Unpacking works within quarters, and after this it leaves the pixels in order. */
    __m512i interleaved = _mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7);
    for (int row = 0; row < rows; row += 2) {
        const uint32_t *at = (const uint32_t *)(mix->top + row * mix->pitch_bytes) + x;
        bool paired = row + 1 < rows;
        __m512i weights =
            _mm512_set1_epi32(mix->weights[row] | (paired ? mix->weights[row + 1] << 16 : 0));
        __m512i upper = _mm512_permutexvar_epi64(interleaved, load_some(at, count));
        __m512i lower =
            paired
                ? _mm512_permutexvar_epi64(interleaved, load_some(at + mix->pitch_bytes / 4, count))
                : zero;
        __m512i low = _mm512_unpacklo_epi8(upper, lower), high = _mm512_unpackhi_epi8(upper, lower);
        __m512i pairs[4] = {_mm512_unpacklo_epi8(low, zero), _mm512_unpackhi_epi8(low, zero),
                            _mm512_unpacklo_epi8(high, zero), _mm512_unpackhi_epi8(high, zero)};
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            sums[i] = _mm512_add_epi32(sums[i], _mm512_madd_epi16(pairs[i], weights));
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        __m512i packed = _mm512_packus_epi32(_mm512_srli_epi32(sums[2 * i], AREA_COLUMN_SHIFT),
                                             _mm512_srli_epi32(sums[2 * i + 1], AREA_COLUMN_SHIFT));
        store_some((uint32_t *)(to + 4 * x) + 16 * i,
                   _mm512_mulhi_epu16(packed, _mm512_set1_epi16((short)mix->reciprocal)),
                   2 * count - 16 * i);
    }
}

ALWAYS_INLINE void mix_rows(uint16_t *to, const struct column_mix *mix, int count, int rows)
{
    int x = 0;
    for (; x + 16 <= count; x += 16)
        mix_some_columns(to, mix, x, 16, rows);
    if (x < count)
        mix_some_columns(to, mix, x, count - x, rows);
}

/* With the count of rows a constant, the weights stay in registers. */
ALWAYS_INLINE void mix_few_rows(uint16_t *to, struct column_mix mix, int count, int rows)
{
    int16_t weights[4];
    memcpy(weights, mix.weights, (size_t)rows * sizeof *weights);
    mix.weights = weights;
    mix_rows(to, &mix, count, rows);
}

static void mix_columns_avx512(uint16_t *to, const struct column_mix *mix, int count)
{
    if (mix->rows == 2)
        mix_few_rows(to, *mix, count, 2);
    else if (mix->rows == 3)
        mix_few_rows(to, *mix, count, 3);
    else
        mix_rows(to, mix, count, mix->rows);
}

/* Two neighbouring columns for each of every other result pixel, side by side by channel. */
ALWAYS_INLINE __m512i gather_pairs(const uint64_t *columns, const int32_t *firsts)
{
    __m512i pairs = _mm512_castsi128_si512(_mm_loadu_si128((const void *)&columns[firsts[0]]));
    pairs = _mm512_inserti32x4(pairs, _mm_loadu_si128((const void *)&columns[firsts[2]]), 1);
    pairs = _mm512_inserti32x4(pairs, _mm_loadu_si128((const void *)&columns[firsts[4]]), 2);
    pairs = _mm512_inserti32x4(pairs, _mm_loadu_si128((const void *)&columns[firsts[6]]), 3);
    return _mm512_shuffle_epi8(pairs,
                               _mm512_set4_epi32(0x0f0e0706, 0x0d0c0504, 0x0b0a0302, 0x09080100));
}

/* One vector sums the even result pixels and one the odd, which a pack then puts in order. */
ALWAYS_INLINE void mix_pairs(uint32_t *to, struct row_mix mix, int count, int pairs)
{
    __m512i evens = _mm512_setr_epi32(0, 0, 0, 0, 2, 2, 2, 2, 4, 4, 4, 4, 6, 6, 6, 6);
    __m512i reciprocal = _mm512_set1_epi16((short)mix.reciprocal);
    for (int x = 0; x < count; x += 8) {
        __builtin_prefetch(mix.upcoming[0] + mix.firsts[x]);
        __builtin_prefetch(mix.upcoming[1] + mix.firsts[x]);
        __m512i sums[2] = {_mm512_setzero_si512(), _mm512_setzero_si512()};
#pragma GCC unroll 2
        for (int pair = 0; pair < pairs; pair++) {
            __m512i all = _mm512_castsi256_si512(_mm256_loadu_si256((const void *)mix.weights++));
#pragma GCC unroll 2
            for (int odd = 0; odd < 2; odd++) {
                __m512i weights = _mm512_permutexvar_epi32(evens | _mm512_set1_epi32(odd), all);
                __m512i columns =
                    gather_pairs((const uint64_t *)mix.columns + 2 * pair, mix.firsts + x + odd);
                sums[odd] = _mm512_add_epi32(sums[odd], _mm512_madd_epi16(columns, weights));
            }
        }
        __m512i packed = _mm512_packus_epi32(_mm512_srli_epi32(sums[0], AREA_ROW_SHIFT),
                                             _mm512_srli_epi32(sums[1], AREA_ROW_SHIFT));
        __m512i levels = _mm512_srli_epi16(_mm512_add_epi16(_mm512_mulhi_epu16(packed, reciprocal),
                                                            _mm512_set1_epi16(AREA_ROUNDING)),
                                           AREA_FRACTION_BITS);
        _mm256_storeu_si256((void *)(to + x), _mm512_cvtusepi16_epi8(levels));
    }
}

static void mix_row_avx512(uint32_t *to, const struct row_mix *mix, int count)
{
    if (mix->pairs == 1)
        mix_pairs(to, *mix, count, 1);
    else if (mix->pairs == 2)
        mix_pairs(to, *mix, count, 2);
    else
        mix_pairs(to, *mix, count, mix->pairs);
}

void draw_kernels_avx512(struct cpu_kernels *kernels)
{
    kernels->take_row = take_row_avx512;
    kernels->mix_columns = mix_columns_avx512;
    kernels->mix_row = mix_row_avx512;
}
