#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"

#define DIFF_AHEAD_PIXELS 256 /* with two pictures to read, a whole page ahead is slower */

ALWAYS_INLINE __m256i diff_lanes(__m256i pixels, __m256i baseline, __m256i unchanged,
                                 enum diff_mode mode)
{
    if (mode == DIFF_HIGHLIGHT) {
        __m256i pale = _mm256_add_epi32(_mm256_srli_epi32(luma_lanes(pixels, PIXELS_BGRX), 2),
                                        each(HIGHLIGHT_PALEST));
        return _mm256_blendv_epi8(each(HIGHLIGHT_COLOUR), gray_lanes(pale), unchanged);
    }
    __m256i difference = _mm256_subs_epu8(pixels, baseline);
    if (mode == DIFF_ABSOLUTE)
        difference |= _mm256_subs_epu8(baseline, pixels);
    return _mm256_andnot_si256(unchanged, difference);
}

struct lane_diff {
    __m256i allowed, largest;
    enum diff_mode mode;
};

/* Returns a bit for each changed pixel of up to 64. */
ALWAYS_INLINE uint64_t diff_span(uint32_t *to, const uint32_t *picture, const uint32_t *baseline,
                                 const uint32_t *skipped, int count, struct lane_diff *diff)
{
    uint64_t changed = 0;
#pragma GCC unroll 8
    for (int x = 0; x < count; x += 8) {
        if (x % 16 == 0) {
            prefetch(picture + x + DIFF_AHEAD_PIXELS);
            prefetch(baseline + x + DIFF_AHEAD_PIXELS);
        }
        __m256i a = load_some(picture + x, count - x), b = load_some(baseline + x, count - x);
        if (skipped)
            b = _mm256_blendv_epi8(
                a, b,
                _mm256_cmpeq_epi32(load_some(skipped + x, count - x), _mm256_setzero_si256()));
        __m256i distance = _mm256_subs_epu8(a, b) | _mm256_subs_epu8(b, a);
        __m256i unchanged =
            _mm256_cmpeq_epi32(_mm256_subs_epu8(distance, diff->allowed), _mm256_setzero_si256());
        diff->largest = _mm256_max_epu8(diff->largest, distance);
        changed |= (uint64_t)(lane_bits(unchanged) ^ 0xff) << x;
        if (to)
            store_some(to + x, diff_lanes(a, b, unchanged, diff->mode), count - x);
    }
    return changed;
}

ALWAYS_INLINE struct row_diff diff_spans(uint32_t *to, const uint32_t *picture,
                                         const uint32_t *baseline, const uint32_t *skipped,
                                         int count, int threshold, enum diff_mode mode)
{
    struct row_diff row = {0};
    struct lane_diff diff = {_mm256_set1_epi8((char)threshold), _mm256_setzero_si256(), mode};
    for (int x = 0; x < count; x += 64) {
        uint32_t *out = to ? to + x : NULL;
        const uint32_t *skip = skipped ? skipped + x : NULL;
        uint64_t changed = count - x >= 64
                               ? diff_span(out, picture + x, baseline + x, skip, 64, &diff)
                               : diff_span(out, picture + x, baseline + x, skip, count - x, &diff);
        if (!changed)
            continue;
        if (row.changed_pixels == 0)
            row.first = x + bits_lowest(changed);
        row.last = x + 63 - __builtin_clzll(changed);
        row.changed_pixels += bits_count(changed);
    }
    uint8_t deltas[32];
    store(deltas, diff.largest);
    for (int i = 0; i < 32; i++)
        row.max_delta = max_int(row.max_delta, deltas[i]);
    return row;
}

/* Each mode gets a loop of its own, so that no vector pays for the choice. */
static struct row_diff diff_row_avx2(uint32_t *to, const uint32_t *picture,
                                     const uint32_t *baseline, const uint32_t *skipped, int count,
                                     int threshold, enum diff_mode mode)
{
    if (skipped)
        return diff_spans(to, picture, baseline, skipped, count, threshold, mode);
    if (!to)
        return diff_spans(NULL, picture, baseline, NULL, count, threshold, DIFF_ABSOLUTE);
    if (mode == DIFF_ABSOLUTE)
        return diff_spans(to, picture, baseline, NULL, count, threshold, DIFF_ABSOLUTE);
    if (mode == DIFF_SUBTRACT)
        return diff_spans(to, picture, baseline, NULL, count, threshold, DIFF_SUBTRACT);
    return diff_spans(to, picture, baseline, NULL, count, threshold, DIFF_HIGHLIGHT);
}

/* Exact: the operands are under 2^16, so rounding cannot carry a quotient up to a whole number. */
ALWAYS_INLINE __m256i divide_lanes(__m256i dividend, __m256i divisor)
{
    return _mm256_cvttps_epi32(_mm256_div_ps(
        _mm256_cvtepi32_ps(dividend), _mm256_cvtepi32_ps(_mm256_max_epi32(divisor, each(1)))));
}

ALWAYS_INLINE __m256i times(__m256i lanes, int factor)
{
    return _mm256_madd_epi16(lanes, each(factor));
}

struct hsv_lanes {
    __m256i hue_step, saturation, value;
};

ALWAYS_INLINE struct hsv_lanes hsv_lanes_of(__m256i pixels)
{
    __m256i red = _mm256_srli_epi32(pixels, 16), blue = pixels & each(0xff);
    __m256i green = _mm256_srli_epi32(pixels, 8) & each(0xff);
    __m256i value = _mm256_max_epi32(_mm256_max_epi32(red, green), blue);
    __m256i chroma = _mm256_sub_epi32(value, _mm256_min_epi32(_mm256_min_epi32(red, green), blue));
    __m256i turn =
        _mm256_blendv_epi8(_mm256_add_epi32(_mm256_sub_epi32(red, green), times(chroma, 4)),
                           _mm256_add_epi32(_mm256_sub_epi32(blue, red), times(chroma, 2)),
                           _mm256_cmpeq_epi32(value, green));
    __m256i from_red = _mm256_add_epi32(_mm256_sub_epi32(green, blue),
                                        _mm256_cmpgt_epi32(blue, green) & times(chroma, 6));
    turn = _mm256_blendv_epi8(turn, from_red, _mm256_cmpeq_epi32(value, red));
    return (struct hsv_lanes){divide_lanes(times(turn, 8), times(chroma, 3)),
                              divide_lanes(times(chroma, 255), value), value};
}

ALWAYS_INLINE __m256i segment_lanes(struct hsv_lanes hsv, struct segment_limits limits)
{
    __m256i cool = _mm256_cmpgt_epi32(hsv.hue_step, each(FIRST_COOL_HUE - 1)) &
                   _mm256_cmpgt_epi32(each(FIRST_WARM_HUE), hsv.hue_step);
    __m256i segment = _mm256_blendv_epi8(each(SEGMENT_WARM), each(SEGMENT_COOL), cool);
    segment = _mm256_blendv_epi8(segment, each(SEGMENT_NEUTRAL),
                                 _mm256_cmpgt_epi32(each(limits.neutral_below), hsv.saturation));
    return _mm256_blendv_epi8(segment, each(SEGMENT_DARK),
                              _mm256_cmpgt_epi32(each(limits.dark_below), hsv.value));
}

static void histogram_eight(struct histogram *sums, const uint32_t *eight,
                            struct segment_limits limits)
{
    struct hsv_lanes hsv = hsv_lanes_of(load(eight));
    uint32_t lumas[8], bins[8];
    store(lumas, luma_lanes(load(eight), PIXELS_BGRX));
    store(bins, times(hsv.hue_step, 16) | times(_mm256_srli_epi32(hsv.saturation, 6), 4) |
                    _mm256_srli_epi32(hsv.value, 6));
    for (int i = 0; i < 8; i++) {
        uint32_t pixel = eight[i];
        sums->red[red_of(pixel)]++;
        sums->green[green_of(pixel)]++;
        sums->blue[blue_of(pixel)]++;
        sums->luma[lumas[i]]++;
        sums->hsv[bins[i]]++;
    }
    __m256i segments = segment_lanes(hsv, limits);
#pragma GCC unroll 4
    for (int segment = 0; segment < SEGMENT_COUNT; segment++)
        sums->segments[segment] +=
            (uint32_t)bits_count(lane_bits(_mm256_cmpeq_epi32(segments, each(segment))));
}

ALWAYS_INLINE bool eight_are(const uint32_t *eight, uint32_t pixel)
{
    return is_zero(load(eight) ^ each((int)pixel));
}

#include "codec/cpu/histogram_row.h"

static void segment_row_avx2(uint32_t *to, const uint32_t *row, int count,
                             struct segment_limits limits)
{
    for (int x = 0; x < count; x += 8)
        store_some(to + x, segment_lanes(hsv_lanes_of(load_some(row + x, count - x)), limits),
                   count - x);
}

void analysis_kernels_avx2(struct cpu_kernels *kernels)
{
    kernels->diff_row = diff_row_avx2;
    kernels->histogram_row = histogram_row_in_eights;
    kernels->segment_row = segment_row_avx2;
}
