#include <string.h>

#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"

/* Once a tile has changed, its other rows are stored unseen. Until then they are only read. */
ALWAYS_INLINE uint8_t take_tile_row(uint32_t *to, const uint32_t *from, const uint32_t *against,
                                    int count, __m256i cleaning, uint8_t state, bool past_cache)
{
    if (past_cache && state & TILE_CHANGED) {
#pragma GCC unroll 8
        for (int x = 0; x < count; x += 8)
            _mm256_stream_si256((void *)(to + x), _mm256_shuffle_epi8(load(from + x), cleaning));
        return state;
    }
    if (!(state & TILE_CHANGED)) {
        __m256i differences = _mm256_setzero_si256();
#pragma GCC unroll 8
        for (int x = 0; x < count; x += 8) {
            __m256i pixels = _mm256_shuffle_epi8(load_some(from + x, count - x), cleaning);
            differences |= pixels ^ load_some(against + x, count - x);
        }
        state |= is_zero(differences) ? 0 : TILE_CHANGED;
    }
    if (state) {
#pragma GCC unroll 8
        for (int x = 0; x < count; x += 8)
            store_some(to + x, _mm256_shuffle_epi8(load_some(from + x, count - x), cleaning),
                       count - x);
    }
    return state;
}

static void take_row_avx2(const struct row_to_take *given)
{
    struct row_to_take row = *given;
    __m256i cleaning = cleaning_shuffle(row.order);
    uint8_t *state = row.tile_states;
    int x = 0;
    for (; x + TILE_SIDE <= row.count; x += TILE_SIDE, state++)
        *state = take_tile_row(row.to + x, row.from + x, row.against + x, TILE_SIDE, cleaning,
                               *state, row.past_cache);
    if (x < row.count)
        *state = take_tile_row(row.to + x, row.from + x, row.against + x, row.count - x, cleaning,
                               *state, false);
}

static void gray_row_avx2(uint32_t *to, const uint32_t *from, int count, enum pixel_order order)
{
    int x = 0;
#pragma GCC unroll 2
    for (; x + 8 <= count; x += 8) {
        prefetch_next_page(from + x);
        store(to + x, gray_lanes(luma_lanes(load(from + x), order)));
    }
    store_some(to + x, gray_lanes(luma_lanes(load_some(from + x, count - x), order)), count - x);
}

/* The chroma of eight pixels from `x`, a multiple of 8, one to a lane. */
ALWAYS_INLINE __m256i chroma_lanes(const uint8_t *plane, int x, int shift)
{
    uint64_t samples = 0;
    memcpy(&samples, plane + (x >> shift), (size_t)8 >> shift);
    __m256i spread = _mm256_srli_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7), shift);
    return _mm256_shuffle_epi8(_mm256_set1_epi64x((long long)samples),
                               spread | each((int)0x80808000));
}

ALWAYS_INLINE int yuv_eights(uint32_t *to, struct yuv_row from, int x, int end, int shift)
{
    struct yuv_matrix matrix = from.matrix;
    __m256i offset = each((1 << (YUV_BITS - 1)) - matrix.black * matrix.luma);
    __m256i to_pixels = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(0, 4, 8, -1, 1, 5, 9, -1, 2, 6, 10, -1, 3, 7, 11, -1));
    for (; x + 8 <= end; x += 8, to += 8) {
        __m256i luma = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(from.y + x)));
        luma = _mm256_add_epi32(_mm256_madd_epi16(luma, each(matrix.luma)), offset);
        __m256i chroma = _mm256_setzero_si256();
        if (from.u)
            chroma = _mm256_sub_epi16(chroma_lanes(from.u, x, shift) |
                                          _mm256_slli_epi32(chroma_lanes(from.v, x, shift), 16),
                                      each_half(128));
        __m256i factors[3] = {each_pair(matrix.blue_u, 0),
                              each_pair(matrix.green_u, matrix.green_v),
                              each_pair(0, matrix.red_v)};
        __m256i channels[3];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++)
            channels[i] = _mm256_srai_epi32(
                _mm256_add_epi32(luma, _mm256_madd_epi16(chroma, factors[i])), YUV_BITS);
        __m256i planar = _mm256_packus_epi16(_mm256_packs_epi32(channels[0], channels[1]),
                                             _mm256_packs_epi32(channels[2], channels[2]));
        store(to, _mm256_shuffle_epi8(planar, to_pixels));
    }
    return x;
}

#include "codec/cpu/yuv_row.h"

void draw_kernels_avx2(struct cpu_kernels *kernels)
{
    kernels->take_row = take_row_avx2;
    kernels->gray_row = gray_row_avx2;
    kernels->yuv_row = yuv_row_in_eights;
}
