/* Small steps that the NEON kernels share. Most work on the planes of eight or sixteen pixels, and
 * leave the end of a row to the scalar rules. */
#pragma once

#include <arm_neon.h>

#include "codec/rules/colour.h"

/* A bit for each byte that is all ones. */
ALWAYS_INLINE uint64_t bits_of_bytes(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d)
{
    uint8x16_t bit = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201));
    uint8x16_t sums = vpaddq_u8(vpaddq_u8(a & bit, b & bit), vpaddq_u8(c & bit, d & bit));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
}

/* A byte for each of sixteen lanes of 32 bits: its lowest. */
ALWAYS_INLINE uint8x16_t narrowed(const uint32x4_t lanes[4])
{
    return vuzp1q_u8(vreinterpretq_u8_u16(vuzp1q_u16(vreinterpretq_u16_u32(lanes[0]),
                                                     vreinterpretq_u16_u32(lanes[1]))),
                     vreinterpretq_u8_u16(vuzp1q_u16(vreinterpretq_u16_u32(lanes[2]),
                                                     vreinterpretq_u16_u32(lanes[3]))));
}

ALWAYS_INLINE uint8x8_t luma_of_eight(uint8x8_t red, uint8x8_t green, uint8x8_t blue)
{
    uint16x8_t r = vmovl_u8(red), g = vmovl_u8(green), b = vmovl_u8(blue);
    uint32x4_t low = vmlal_n_u16(
        vmlal_n_u16(vmull_n_u16(vget_low_u16(r), LUMA_RED), vget_low_u16(g), LUMA_GREEN),
        vget_low_u16(b), LUMA_BLUE);
    uint32x4_t high = vmlal_high_n_u16(
        vmlal_high_n_u16(vmull_high_n_u16(r, LUMA_RED), g, LUMA_GREEN), b, LUMA_BLUE);
    return vmovn_u16(vrshrn_high_n_u32(vrshrn_n_u32(low, LUMA_BITS), high, LUMA_BITS));
}

ALWAYS_INLINE uint8x8x4_t load_planes(const uint32_t *from)
{
    return vld4_u8((const uint8_t *)from);
}

ALWAYS_INLINE void store_planes(uint32_t *to, uint8x8_t red, uint8x8_t green, uint8x8_t blue)
{
    uint8x8x4_t planes = {{blue, green, red, vdup_n_u8(0)}};
    vst4_u8((uint8_t *)to, planes);
}

/* A byte shuffle that does the same to every pixel. A byte of 0x80 in the pattern gives zero. */
ALWAYS_INLINE uint8x16_t pixel_shuffle(uint32_t pattern)
{
    return vreinterpretq_u8_u32(vdupq_n_u32(pattern) +
                                (uint32x4_t){0, 0x04040404, 0x08080808, 0x0c0c0c0c});
}

ALWAYS_INLINE uint8x16_t load(const void *from)
{
    return vld1q_u8(from);
}
