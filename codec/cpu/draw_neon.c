#include <string.h>

#include "codec/cpu/kernels.h"
#include "codec/cpu/neon.h"

/* Once a tile has changed, its other rows are stored unseen. Until then they are only read. */
static void take_row_neon(const struct row_to_take *given)
{
    struct row_to_take row = *given;
    uint8x16_t cleaning = pixel_shuffle(row.order == PIXELS_RGBX ? 0x80000102 : 0x80020100);
    uint8_t *state = row.tile_states;
    int x = 0;
    for (; x + TILE_SIDE <= row.count; x += TILE_SIDE, state++) {
        uint8x16_t pixels[TILE_SIDE / 4], differences = vdupq_n_u8(0);
#pragma GCC unroll 16
        for (int i = 0; i < TILE_SIDE / 4; i++)
            pixels[i] = vqtbl1q_u8(load(row.from + x + 4 * i), cleaning);
        if (!(*state & TILE_CHANGED)) {
#pragma GCC unroll 16
            for (int i = 0; i < TILE_SIDE / 4; i++)
                differences |= pixels[i] ^ load(row.against + x + 4 * i);
            *state |= vmaxvq_u32(vreinterpretq_u32_u8(differences)) ? TILE_CHANGED : 0;
        }
        if (!*state)
            continue;
#pragma GCC unroll 16
        for (int i = 0; i < TILE_SIDE / 4; i++)
            vst1q_u8((uint8_t *)(row.to + x + 4 * i), pixels[i]);
    }
    for (; x < row.count; x++) {
        uint32_t pixel = pixel_clean(row.from[x], row.order);
        *state |= pixel != row.against[x] ? TILE_CHANGED : 0;
        row.to[x] = pixel;
    }
}

static void gray_row_neon(uint32_t *to, const uint32_t *from, int count, enum pixel_order order)
{
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        uint8x8x4_t planes = load_planes(from + x);
        uint8x8_t luma = order == PIXELS_RGBX
                             ? luma_of_eight(planes.val[0], planes.val[1], planes.val[2])
                             : luma_of_eight(planes.val[2], planes.val[1], planes.val[0]);
        store_planes(to + x, luma, luma, luma);
    }
    for (; x < count; x++)
        to[x] = gray_pixel(luma_of(pixel_clean(from[x], order)));
}

/* The upper halves of the products. */
ALWAYS_INLINE uint16x8_t scaled(uint16x8_t sums, uint16_t reciprocal)
{
    return vuzp2q_u16(vreinterpretq_u16_u32(vmull_n_u16(vget_low_u16(sums), reciprocal)),
                      vreinterpretq_u16_u32(vmull_high_n_u16(sums, reciprocal)));
}

static void mix_columns_neon(uint16_t *to, const struct column_mix *given, int count)
{
    struct column_mix mix = *given;
    int at = 0;
    for (; at + 16 <= 4 * count; at += 16) {
        uint32x4_t sums[4] = {0};
        for (int row = 0; row < mix.rows; row++) {
            uint8x16_t bytes = load(mix.top + row * mix.pitch_bytes + at);
            uint16x8_t low = vmovl_u8(vget_low_u8(bytes)), high = vmovl_high_u8(bytes);
            uint16_t weight = (uint16_t)mix.weights[row];
            sums[0] = vmlal_n_u16(sums[0], vget_low_u16(low), weight);
            sums[1] = vmlal_high_n_u16(sums[1], low, weight);
            sums[2] = vmlal_n_u16(sums[2], vget_low_u16(high), weight);
            sums[3] = vmlal_high_n_u16(sums[3], high, weight);
        }
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++)
            vst1q_u16(to + at + 8 * i,
                      scaled(vshrn_high_n_u32(vshrn_n_u32(sums[2 * i], AREA_COLUMN_SHIFT),
                                              sums[2 * i + 1], AREA_COLUMN_SHIFT),
                             (uint16_t)mix.reciprocal));
    }
    for (; at < 4 * count; at++)
        to[at] = column_mix_channel(&mix, at);
}

static void mix_row_neon(uint32_t *to, const struct row_mix *given, int count)
{
    struct row_mix mix = *given;
    for (int x = 0; x < count; x += 8) {
        uint32x4_t sums[8] = {0};
        for (int pair = 0; pair < mix.pairs; pair++, mix.weights++) {
#pragma GCC unroll 8
            for (int i = 0; i < 8; i++) {
                uint16x8_t two = vld1q_u16(&mix.columns[4 * (mix.firsts[x + i] + 2 * pair)]);
                sums[i] = vmlal_n_u16(sums[i], vget_low_u16(two), (uint16_t)mix.weights->of[i][0]);
                sums[i] = vmlal_high_n_u16(sums[i], two, (uint16_t)mix.weights->of[i][1]);
            }
        }
#pragma GCC unroll 4
        for (int i = 0; i < 8; i += 2) {
            uint16x8_t two = scaled(
                vshrn_high_n_u32(vshrn_n_u32(sums[i], AREA_ROW_SHIFT), sums[i + 1], AREA_ROW_SHIFT),
                (uint16_t)mix.reciprocal);
            vst1_u8((uint8_t *)(to + x + i), vshrn_n_u16(two + AREA_ROUNDING, AREA_FRACTION_BITS));
        }
    }
}

static void halve_row_neon(uint32_t *to, const uint32_t *upper, const uint32_t *lower, int count)
{
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        uint8x16x4_t above = vld4q_u8((const uint8_t *)(upper + 2 * x));
        uint8x16x4_t below = vld4q_u8((const uint8_t *)(lower + 2 * x));
        uint8x8x4_t planes;
#pragma GCC unroll 4
        for (int i = 0; i < 4; i++)
            planes.val[i] = vrshrn_n_u16(vpadalq_u8(vpaddlq_u8(above.val[i]), below.val[i]), 2);
        vst4_u8((uint8_t *)(to + x), planes);
    }
    for (; x < count; x++)
        to[x] = halved_pixel(upper + 2 * x, lower + 2 * x);
}

static void two_thirds_row_neon(uint32_t *to, const uint32_t *near, const uint32_t *middle,
                                int count)
{
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        uint32x4x3_t rows[2] = {vld3q_u32(near + x / 2 * 3), vld3q_u32(middle + x / 2 * 3)};
        int16x8_t columns[3][2];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            uint8x16_t twice = (uint8x16_t)rows[0].val[i], once = (uint8x16_t)rows[1].val[i];
            columns[i][0] =
                (int16x8_t)vaddw_u8(vshll_n_u8(vget_low_u8(twice), 1), vget_low_u8(once));
            columns[i][1] = (int16x8_t)vaddw_high_u8(vshll_high_n_u8(twice, 1), once);
        }
        uint32x4x2_t pixels;
#pragma GCC unroll 2
        for (int i = 0; i < 2; i++) {
            int16x8_t low =
                vqrdmulhq_n_s16(vmlaq_n_s16(columns[1][0], columns[2 * i][0], 2), ONE_NINTH);
            int16x8_t high =
                vqrdmulhq_n_s16(vmlaq_n_s16(columns[1][1], columns[2 * i][1], 2), ONE_NINTH);
            pixels.val[i] = (uint32x4_t)vqmovun_high_s16(vqmovun_s16(low), high);
        }
        vst2q_u32(to + x, pixels);
    }
    for (; x < count; x++)
        to[x] = two_thirds_pixel(near, middle, x);
}

/* The chroma of eight pixels from `x`, a multiple of 8, about zero. */
ALWAYS_INLINE int16x8_t chroma_of_eight(const uint8_t *plane, int x, int shift)
{
    uint64_t samples = 0;
    memcpy(&samples, plane + (x >> shift), (size_t)8 >> shift);
    uint8x8_t spread = vshl_u8(vcreate_u8(0x0706050403020100), vdup_n_s8((int8_t)-shift));
    return vreinterpretq_s16_u16(vsubl_u8(vtbl1_u8(vcreate_u8(samples), spread), vdup_n_u8(128)));
}

ALWAYS_INLINE uint8x8_t yuv_channel(const int32x4_t luma[2], int16x8_t u, int u_factor, int16x8_t v,
                                    int v_factor)
{
    int32x4_t low = vmlal_n_s16(vmlal_n_s16(luma[0], vget_low_s16(u), (int16_t)u_factor),
                                vget_low_s16(v), (int16_t)v_factor);
    int32x4_t high =
        vmlal_high_n_s16(vmlal_high_n_s16(luma[1], u, (int16_t)u_factor), v, (int16_t)v_factor);
    return vqmovun_s16(vrshrn_high_n_s32(vrshrn_n_s32(low, YUV_BITS), high, YUV_BITS));
}

ALWAYS_INLINE int yuv_eights(uint32_t *to, struct yuv_row from, int x, int end, int shift)
{
    struct yuv_matrix matrix = from.matrix;
    for (; x + 8 <= end; x += 8, to += 8) {
        int16x8_t y =
            vreinterpretq_s16_u16(vsubl_u8(vld1_u8(from.y + x), vdup_n_u8((uint8_t)matrix.black)));
        int32x4_t luma[2] = {vmull_n_s16(vget_low_s16(y), (int16_t)matrix.luma),
                             vmull_high_n_s16(y, (int16_t)matrix.luma)};
        int16x8_t u = from.u ? chroma_of_eight(from.u, x, shift) : vdupq_n_s16(0);
        int16x8_t v = from.u ? chroma_of_eight(from.v, x, shift) : u;
        store_planes(to, yuv_channel(luma, u, 0, v, matrix.red_v),
                     yuv_channel(luma, u, matrix.green_u, v, matrix.green_v),
                     yuv_channel(luma, u, matrix.blue_u, v, 0));
    }
    return x;
}

#include "codec/cpu/yuv_row.h"

void draw_kernels_neon(struct cpu_kernels *kernels)
{
    kernels->take_row = take_row_neon;
    kernels->gray_row = gray_row_neon;
    kernels->mix_columns = mix_columns_neon;
    kernels->mix_row = mix_row_neon;
    kernels->halve_row = halve_row_neon;
    kernels->two_thirds_row = two_thirds_row_neon;
    kernels->yuv_row = yuv_row_in_eights;
}
