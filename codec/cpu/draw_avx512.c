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

/* Scaling stays with AVX2, as wider vectors were measured to be slower at it. */
void draw_kernels_avx512(struct cpu_kernels *kernels)
{
    kernels->take_row = take_row_avx512;
}
