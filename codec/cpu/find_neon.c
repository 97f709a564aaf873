#include <string.h>

#include "codec/cpu/kernels.h"
#include "codec/cpu/neon.h"

ALWAYS_INLINE uint32x4_t fits_spot(const uint32_t *places, const struct placed_spot *spot)
{
    return vceqq_u32(vld1q_u32(places + spot->offset), vdupq_n_u32(spot->pixel));
}

ALWAYS_INLINE bool any_fits(const uint32_t *places, const struct placed_spot *spots, int count)
{
    uint32x4_t a = vdupq_n_u32(UINT32_MAX), b = a, c = a, d = a;
    for (const struct placed_spot *spot = spots; spot < spots + count; spot++) {
        a &= fits_spot(places, spot);
        b &= fits_spot(places + 4, spot);
        c &= fits_spot(places + 8, spot);
        d &= fits_spot(places + 12, spot);
        if (!vmaxvq_u32(a | b | c | d))
            return false;
    }
    return true;
}

static int find_spots_neon(const uint32_t *row, int count, const struct placed_spot *spots,
                           int spot_count)
{
    int x = 0;
    while (x + 16 <= count && !any_fits(row + x, spots, spot_count))
        x += 16;
    while (x < count && !spots_fit(row + x, spots, spot_count))
        x++;
    return x;
}

ALWAYS_INLINE uint8x16_t average(uint8x16_t a, uint8x16_t b)
{
    return vrhaddq_u8(a, b);
}

static void planes_row_neon(uint8_t *to, ptrdiff_t plane_bytes, const uint32_t *from, int count)
{
    int x = 0;
    for (; x + 16 <= count; x += 16) {
        uint8x16x4_t channels = vld4q_u8((const uint8_t *)(from + x));
        uint8x16_t blue = channels.val[0], green = channels.val[1], red = channels.val[2];
        uint8x16_t luma = average(green, average(red, average(green, blue)));
        vst1q_u8(to + x, luma);
        vst1q_u8(to + x + plane_bytes, average(blue, ~luma));
        vst1q_u8(to + x + 2 * plane_bytes, average(red, ~luma));
    }
    for (; x < count; x++)
        store_plane_levels(to + x, plane_bytes, from[x]);
}

static void means_row_neon(uint8_t *to, const uint8_t *upper, const uint8_t *lower, int side,
                           int count)
{
    for (int x = 0; x < count; x += 16)
        vst1q_u8(to + x, average(average(load(upper + x), load(upper + x + side)),
                                 average(load(lower + x), load(lower + x + side))));
}

ALWAYS_INLINE uint16x8_t add_terms(uint16x8_t sums, uint16x8_t excess, uint16_t gain)
{
    uint16x8_t scaled = vmulq_n_u16(excess, gain);
    uint32x4_t low = vmull_u16(vget_low_u16(scaled), vget_low_u16(scaled)),
               high = vmull_high_u16(scaled, scaled);
    return vqaddq_u16(sums, vuzp2q_u16(vreinterpretq_u16_u32(low), vreinterpretq_u16_u32(high)));
}

/* `sums` are those of 32 places. Returns whether any of them is still in. */
ALWAYS_INLINE bool add_probes(uint16x8_t sums[4], const uint8_t *places,
                              const struct placed_probe *probes, int count, bool is_pair, int gain,
                              int max_sum)
{
    uint8x16_t ceiling = vdupq_n_u8((uint8_t)probe_ceiling(gain));
    for (const struct placed_probe *probe = probes; probe < probes + count; probe++) {
#pragma GCC unroll 2
        for (int eighth = 0; eighth < 4; eighth += 2) {
            const uint8_t *half = places + (ptrdiff_t)8 * eighth;
            uint8x16_t value = load(half + probe->first);
            if (is_pair)
                value = average(value, ~load(half + probe->second));
            uint8x16_t excess = vminq_u8(vqsubq_u8(value, vdupq_n_u8((uint8_t)probe->highs)) |
                                             vqsubq_u8(vdupq_n_u8((uint8_t)probe->lows), value),
                                         ceiling);
            sums[eighth] = add_terms(sums[eighth], vmovl_u8(vget_low_u8(excess)), (uint16_t)gain);
            sums[eighth + 1] = add_terms(sums[eighth + 1], vmovl_high_u8(excess), (uint16_t)gain);
        }
        if (vminvq_u16(vminq_u16(vminq_u16(sums[0], sums[1]), vminq_u16(sums[2], sums[3]))) >
            max_sum)
            return false;
    }
    return true;
}

static int find_shape_neon(const struct shape_row *row, int x, int end, uint16_t *out)
{
    for (; x < end; x += PLANE_CHUNK) {
        uint16x8_t sums[4] = {0};
        const uint8_t *places = row->means + x;
        if (add_probes(sums, places, row->probes, row->pair_count, true, row->pair_gain,
                       row->max_sum) &&
            add_probes(sums, places, row->probes + row->pair_count,
                       row->probe_count - row->pair_count, false, row->colour_gain, row->max_sum)) {
            memcpy(out, sums, sizeof sums);
            break;
        }
    }
    return x;
}

struct range {
    uint8x16_t low, high;
};

ALWAYS_INLINE void widen(struct range *range, uint8x16_t levels)
{
    range->low = vminq_u8(range->low, levels);
    range->high = vmaxq_u8(range->high, levels);
}

ALWAYS_INLINE uint8x16_t mixed(const uint8x16_t row[3])
{
    return average(row[1], average(row[1], average(row[0], row[2])));
}

/* As in the AVX2 kernel. */
ALWAYS_INLINE uint8x16_t plane_difference(const struct planes *seen, const struct planes *needle,
                                          int plane, int x, int y, uint8x16_t *contrast)
{
    struct range ours = {vdupq_n_u8(255), vdupq_n_u8(0)}, theirs = ours, column = ours;
    uint8x16_t our_level = vdupq_n_u8(0), their_level = our_level;
#pragma GCC unroll 3
    for (int dy = -1; dy <= 1; dy++) {
        uint8x16_t our_row[3], their_row[3];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            our_row[i] = load(planes_at(needle, plane, x + i - 1, y + dy));
            their_row[i] = vbslq_u8(load(planes_at(needle, PLANE_OPAQUE, x + i - 1, y + dy)),
                                    load(planes_at(seen, plane, x + i - 1, y + dy)), our_row[i]);
        }
        widen(&ours, mixed(our_row));
        widen(&theirs, mixed(their_row));
        widen(&column, their_row[1]);
        if (dy == 0) {
            our_level = our_row[1];
            their_level = their_row[1];
        }
    }
    *contrast = vmaxq_u8(*contrast, column.high - column.low);
    uint8x16_t lighter =
                   vqaddq_u8(vqsubq_u8(their_level, ours.high), vqsubq_u8(theirs.low, our_level)),
               darker =
                   vqaddq_u8(vqsubq_u8(ours.low, their_level), vqsubq_u8(our_level, theirs.high));
    uint8x16_t direct = vabdq_u8(our_level, their_level);
    uint8x16_t here = vminq_u8(vmaxq_u8(vabdq_u8(lighter, darker), vrshrq_n_u8(direct, 1)),
                               vqaddq_u8(direct, direct));
    return plane == PLANE_LUMA ? here : here - vshrq_n_u8(here, 3);
}

/* A float holds these quotients closely enough to round down as integers do. */
ALWAYS_INLINE uint32x4_t share_of_255(uint8x16_t parts, uint8x16_t wholes, int byte)
{
    uint32x4_t part = (vreinterpretq_u32_u8(parts) >> 8 * byte) & 255,
               whole = (vreinterpretq_u32_u8(wholes) >> 8 * byte) & 255;
    return vcvtq_u32_f32(vdivq_f32(vcvtq_f32_u32(part * 255), vcvtq_f32_u32(whole))) << 8 * byte;
}

static int strengths_neon(uint8_t *to, const struct planes *seen, const struct planes *needle,
                          int first_x, int y)
{
    int strongest = 0;
    for (int x = first_x; x < first_x + PLANE_CHUNK; x += 16) {
        uint8x16_t contrast = load(planes_at(needle, PLANE_CONTRAST, x, y)),
                   difference = vdupq_n_u8(0);
        for (int plane = 0; plane < COLOUR_PLANES; plane++)
            difference =
                vmaxq_u8(difference, plane_difference(seen, needle, plane, x, y, &contrast));
        difference = vminq_u8(difference, contrast);
        uint8x16_t strengths = vreinterpretq_u8_u32(
            share_of_255(difference, contrast, 0) | share_of_255(difference, contrast, 1) |
            share_of_255(difference, contrast, 2) | share_of_255(difference, contrast, 3));
        vst1q_u8(to + (x - first_x), strengths);
        strongest = max_int(strongest, vmaxvq_u8(strengths));
    }
    return strongest;
}

void find_kernels_neon(struct cpu_kernels *kernels)
{
    kernels->find_spots = find_spots_neon;
    kernels->planes_row = planes_row_neon;
    kernels->means_row = means_row_neon;
    kernels->find_shape = find_shape_neon;
    kernels->strengths = strengths_neon;
}
