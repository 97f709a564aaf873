#include "codec/cpu/kernels.h"
#include "codec/cpu/neon.h"

ALWAYS_INLINE uint64_t as_word(uint8x8_t bytes)
{
    return vget_lane_u64(vreinterpret_u64_u8(bytes), 0);
}

ALWAYS_INLINE void store_difference(uint32_t *to, uint8x8x4_t a, uint8x8x4_t b, uint8x8_t changed,
                                    enum diff_mode mode)
{
    uint8x8_t pale = (luma_of_eight(a.val[2], a.val[1], a.val[0]) >> 2) + HIGHLIGHT_PALEST, out[3];
#pragma GCC unroll 3
    for (int i = 0; i < 3; i++)
        out[i] = mode == DIFF_HIGHLIGHT
                     ? vbsl_u8(changed, vdup_n_u8((uint8_t)(HIGHLIGHT_COLOUR >> 8 * i)), pale)
                 : mode == DIFF_SUBTRACT ? changed & vqsub_u8(a.val[i], b.val[i])
                                         : changed & vabd_u8(a.val[i], b.val[i]);
    store_planes(to, out[2], out[1], out[0]);
}

static struct row_diff diff_row_neon(uint32_t *to, const uint32_t *picture,
                                     const uint32_t *baseline, const uint32_t *skipped, int count,
                                     int threshold, enum diff_mode mode)
{
    struct row_diff row = {0};
    uint8x8_t largest = vdup_n_u8(0);
    int x = 0;
    for (; x + 8 <= count; x += 8) {
        uint8x8x4_t a = load_planes(picture + x), b = load_planes(baseline + x);
        uint8x8_t delta = vmax_u8(vmax_u8(vabd_u8(a.val[0], b.val[0]), vabd_u8(a.val[1], b.val[1])),
                                  vabd_u8(a.val[2], b.val[2]));
        if (skipped) {
            uint8x8x4_t mask = load_planes(skipped + x);
            delta &= vceqz_u8(mask.val[0] | mask.val[1] | mask.val[2]);
        }
        largest = vmax_u8(largest, delta);
        uint8x8_t changed = vcgt_u8(delta, vdup_n_u8((uint8_t)threshold));
        if (as_word(changed)) {
            row.first = row.changed_pixels ? row.first : x + bits_lowest(as_word(changed)) / 8;
            row.last = x + 7 - __builtin_clzll(as_word(changed)) / 8;
            row.changed_pixels += vaddv_u8(changed & 1);
        }
        if (to)
            store_difference(to + x, a, b, changed, mode);
    }
    row.max_delta = vmaxv_u8(largest);
    for (; x < count; x++) {
        uint32_t pixel = row_diff_add(
            &row, x, picture[x], skipped && skipped[x] ? picture[x] : baseline[x], threshold, mode);
        if (to)
            to[x] = pixel;
    }
    return row;
}

/* Exact: the operands are under 2^16, so rounding cannot carry a quotient up to a whole number. */
ALWAYS_INLINE uint8x8_t divided(uint16x8_t dividend, uint16x8_t divisor)
{
    divisor = vmaxq_u16(divisor, vdupq_n_u16(1));
    float32x4_t low = vcvtq_f32_u32(vmovl_u16(vget_low_u16(dividend))) /
                      vcvtq_f32_u32(vmovl_u16(vget_low_u16(divisor)));
    float32x4_t high =
        vcvtq_f32_u32(vmovl_high_u16(dividend)) / vcvtq_f32_u32(vmovl_high_u16(divisor));
    return vmovn_u16(vmovn_high_u32(vmovn_u32(vcvtq_u32_f32(low)), vcvtq_u32_f32(high)));
}

struct hsv_lanes {
    uint8x8_t hue_step, saturation, value;
};

ALWAYS_INLINE struct hsv_lanes hsv_lanes_of(uint8x8x4_t planes)
{
    uint16x8_t red = vmovl_u8(planes.val[2]), green = vmovl_u8(planes.val[1]),
               blue = vmovl_u8(planes.val[0]);
    uint16x8_t value = vmaxq_u16(vmaxq_u16(red, green), blue);
    uint16x8_t chroma = value - vminq_u16(vminq_u16(red, green), blue);
    uint16x8_t turn =
        vbslq_u16(vceqq_u16(value, green), blue - red + 2 * chroma, red - green + 4 * chroma);
    turn = vbslq_u16(vceqq_u16(value, red), green - blue + (vcltq_u16(green, blue) & 6 * chroma),
                     turn);
    return (struct hsv_lanes){divided(8 * turn, 3 * chroma), divided(255 * chroma, value),
                              vmovn_u16(value)};
}

/* A limit may be 256. */
ALWAYS_INLINE uint8x8_t is_below(uint8x8_t bytes, int limit)
{
    return vmovn_u16(vcltq_u16(vmovl_u8(bytes), vdupq_n_u16((uint16_t)limit)));
}

ALWAYS_INLINE uint8x8_t segment_lanes(struct hsv_lanes hsv, struct segment_limits limits)
{
    uint8x8_t cool =
        vclt_u8(hsv.hue_step - FIRST_COOL_HUE, vdup_n_u8(FIRST_WARM_HUE - FIRST_COOL_HUE));
    uint8x8_t segment = vbsl_u8(cool, vdup_n_u8(SEGMENT_COOL), vdup_n_u8(SEGMENT_WARM));
    segment = vbsl_u8(is_below(hsv.saturation, limits.neutral_below), vdup_n_u8(SEGMENT_NEUTRAL),
                      segment);
    return vbsl_u8(is_below(hsv.value, limits.dark_below), vdup_n_u8(SEGMENT_DARK), segment);
}

static void histogram_eight(struct histogram *sums, const uint32_t *eight,
                            struct segment_limits limits)
{
    uint8x8x4_t planes = load_planes(eight);
    struct hsv_lanes hsv = hsv_lanes_of(planes);
    uint64_t lumas = as_word(luma_of_eight(planes.val[2], planes.val[1], planes.val[0]));
    uint64_t bins = as_word(hsv.hue_step << 4 | hsv.saturation >> 6 << 2 | hsv.value >> 6);
    uint64_t segments = as_word(segment_lanes(hsv, limits));
#pragma GCC unroll 8
    for (int i = 0; i < 8; i++) {
        uint32_t pixel = eight[i];
        sums->red[red_of(pixel)]++;
        sums->green[green_of(pixel)]++;
        sums->blue[blue_of(pixel)]++;
        sums->luma[lumas >> 8 * i & 255]++;
        sums->hsv[bins >> 8 * i & 255]++;
        sums->segments[segments >> 8 * i & 3]++;
    }
}

ALWAYS_INLINE bool eight_are(const uint32_t *eight, uint32_t pixel)
{
    return vmaxvq_u32((vld1q_u32(eight) ^ pixel) | (vld1q_u32(eight + 4) ^ pixel)) == 0;
}

#include "codec/cpu/histogram_row.h"

static void segment_row_neon(uint32_t *to, const uint32_t *row, int count,
                             struct segment_limits limits)
{
    int x = 0;
    for (; x + 8 <= count; x += 8)
        store_planes(to + x, vdup_n_u8(0), vdup_n_u8(0),
                     segment_lanes(hsv_lanes_of(load_planes(row + x)), limits));
    for (; x < count; x++)
        to[x] = segment_of(hsv_of(row[x]), limits);
}

void analysis_kernels_neon(struct cpu_kernels *kernels)
{
    kernels->diff_row = diff_row_neon;
    kernels->histogram_row = histogram_row_in_eights;
    kernels->segment_row = segment_row_neon;
}
