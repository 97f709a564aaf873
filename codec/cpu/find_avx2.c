#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"

/* A bit for each of 32 places. Most are out after the first spot. */
ALWAYS_INLINE uint32_t fitting_places(const uint32_t *places, const struct placed_spot *spots,
                                      int count)
{
    __m256i a = each(-1), b = a, c = a, d = a;
    for (const struct placed_spot *spot = spots; spot < spots + count; spot++) {
        const uint32_t *seen = places + spot->offset;
        __m256i wanted = each((int)spot->pixel);
        a &= _mm256_cmpeq_epi32(load(seen), wanted);
        b &= _mm256_cmpeq_epi32(load(seen + 8), wanted);
        c &= _mm256_cmpeq_epi32(load(seen + 16), wanted);
        d &= _mm256_cmpeq_epi32(load(seen + 24), wanted);
        if (!lane_bits(a | b | c | d))
            return 0;
    }
    return lane_bits(a) | lane_bits(b) << 8 | lane_bits(c) << 16 | lane_bits(d) << 24;
}

static int find_spots_avx2(const uint32_t *row, int count, const struct placed_spot *spots,
                           int spot_count)
{
    int x = 0;
    for (; count >= 32 && x < count; x += 32) {
        x = min_int(x, count - 32); /* the last step may overlap the one before */
        uint32_t fitting = fitting_places(row + x, spots, spot_count);
        if (fitting)
            return x + (int)_tzcnt_u32(fitting);
    }
    while (x < count && !spots_fit(row + x, spots, spot_count))
        x++;
    return x;
}

ALWAYS_INLINE __m256i average(__m256i a, __m256i b)
{
    return _mm256_avg_epu8(a, b);
}

/* In each half: the four blues, the four greens and the four reds. */
ALWAYS_INLINE __m256i channels_apart(__m256i pixels)
{
    return _mm256_shuffle_epi8(pixels, _mm256_broadcastsi128_si256(_mm_setr_epi32(
                                           0x0c080400, 0x0d090501, 0x0e0a0602, 0x0f0b0703)));
}

ALWAYS_INLINE void store_planes(uint8_t *to, ptrdiff_t plane_bytes, const __m256i pixels[4])
{
    __m256i a = channels_apart(pixels[0]), b = channels_apart(pixels[1]),
            c = channels_apart(pixels[2]), d = channels_apart(pixels[3]);
    __m256i first = _mm256_unpacklo_epi32(a, b), second = _mm256_unpacklo_epi32(c, d);
    __m256i blue = _mm256_unpacklo_epi64(first, second),
            green = _mm256_unpackhi_epi64(first, second),
            red = _mm256_unpacklo_epi64(_mm256_unpackhi_epi32(a, b), _mm256_unpackhi_epi32(c, d));
    __m256i luma = average(green, average(red, average(green, blue)));
    __m256i in_order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    store(to, _mm256_permutevar8x32_epi32(luma, in_order));
    store(to + plane_bytes, _mm256_permutevar8x32_epi32(average(blue, ~luma), in_order));
    store(to + 2 * plane_bytes, _mm256_permutevar8x32_epi32(average(red, ~luma), in_order));
}

static void planes_row_avx2(uint8_t *to, ptrdiff_t plane_bytes, const uint32_t *from, int count)
{
    int x = 0;
    for (; x + PLANE_CHUNK <= count; x += PLANE_CHUNK) {
        prefetch_next_page(from + x);
        prefetch_next_page(from + x + 16);
        __m256i pixels[4] = {load(from + x), load(from + x + 8), load(from + x + 16),
                             load(from + x + 24)};
        store_planes(to + x, plane_bytes, pixels);
    }
    if (x < count) {
        __m256i pixels[4] = {0};
        for (int at = x; at < count; at += 8)
            pixels[(at - x) / 8] = load_some(from + at, count - at);
        store_planes(to + x, plane_bytes, pixels);
    }
}

static void means_row_avx2(uint8_t *to, const uint8_t *upper, const uint8_t *lower, int side,
                           int count)
{
    for (int x = 0; x < count; x += PLANE_CHUNK)
        store(to + x, average(average(load(upper + x), load(upper + x + side)),
                              average(load(lower + x), load(lower + x + side))));
}

/* Sums of 16 bits for 32 places, in the order that unpacking leaves. */
struct sums {
    __m256i low, high;
};

struct gain {
    __m256i factor, ceiling;
};

ALWAYS_INLINE struct gain gain_of(int gain)
{
    return (struct gain){each_half(gain), _mm256_set1_epi8((char)probe_ceiling(gain))};
}

ALWAYS_INLINE void add_probe(struct sums *sums, const uint8_t *places,
                             const struct placed_probe *probe, bool is_pair, struct gain gain)
{
    __m256i value = load(places + probe->first), zero = _mm256_setzero_si256();
    if (is_pair)
        value = average(value, ~load(places + probe->second));
    __m256i excess = _mm256_min_epu8(_mm256_subs_epu8(value, each((int)probe->highs)) |
                                         _mm256_subs_epu8(each((int)probe->lows), value),
                                     gain.ceiling);
    __m256i low = _mm256_mullo_epi16(_mm256_unpacklo_epi8(excess, zero), gain.factor),
            high = _mm256_mullo_epi16(_mm256_unpackhi_epi8(excess, zero), gain.factor);
    sums->low = _mm256_adds_epu16(sums->low, _mm256_mulhi_epu16(low, low));
    sums->high = _mm256_adds_epu16(sums->high, _mm256_mulhi_epu16(high, high));
}

ALWAYS_INLINE bool any_within(struct sums sums, __m256i max_sum)
{
    __m256i least = _mm256_min_epu16(sums.low, sums.high);
    return _mm256_movemask_epi8(_mm256_cmpeq_epi16(_mm256_min_epu16(least, max_sum), least));
}

/* Returns whether any place is still in. */
ALWAYS_INLINE bool add_probes(struct sums *sums, const uint8_t *places,
                              const struct placed_probe *probe, int count, bool is_pair,
                              struct gain gain, __m256i max_sum)
{
    for (; count >= 2; count -= 2, probe += 2) {
        add_probe(sums, places, probe, is_pair, gain);
        add_probe(sums, places, probe + 1, is_pair, gain);
        if (!any_within(*sums, max_sum))
            return false;
    }
    if (count)
        add_probe(sums, places, probe, is_pair, gain);
    return any_within(*sums, max_sum);
}

static int find_shape_avx2(const struct shape_row *row, int x, int end, uint16_t *out)
{
    struct gain pair_gain = gain_of(row->pair_gain), colour_gain = gain_of(row->colour_gain);
    __m256i max_sum = each_half(row->max_sum);
    for (; x < end; x += PLANE_CHUNK) {
        struct sums sums = {0};
        const uint8_t *places = row->means + x;
        if (add_probes(&sums, places, row->probes, row->pair_count, true, pair_gain, max_sum) &&
            add_probes(&sums, places, row->probes + row->pair_count,
                       row->probe_count - row->pair_count, false, colour_gain, max_sum)) {
            store(out, _mm256_permute2x128_si256(sums.low, sums.high, 0x20));
            store(out + 16, _mm256_permute2x128_si256(sums.low, sums.high, 0x31));
            break;
        }
    }
    return x;
}

struct range {
    __m256i low, high;
};

ALWAYS_INLINE void widen(struct range *range, __m256i levels)
{
    range->low = _mm256_min_epu8(range->low, levels);
    range->high = _mm256_max_epu8(range->high, levels);
}

ALWAYS_INLINE __m256i mixed(const __m256i row[3])
{
    return average(row[1], average(row[1], average(row[0], row[2])));
}

ALWAYS_INLINE __m256i distance(__m256i a, __m256i b)
{
    return _mm256_subs_epu8(a, b) | _mm256_subs_epu8(b, a);
}

/* Raises `contrast`, and returns the difference in one plane. A sum can saturate only if the other
 * is 0, so that changes no strength. */
ALWAYS_INLINE __m256i plane_difference(const struct planes *seen, const struct planes *needle,
                                       int plane, int x, int y, __m256i *contrast)
{
    struct range ours = {each(-1), each(0)}, theirs = ours, column = ours;
    __m256i our_level = each(0), their_level = each(0);
#pragma GCC unroll 3
    for (int dy = -1; dy <= 1; dy++) {
        __m256i our_row[3], their_row[3];
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            our_row[i] = load(planes_at(needle, plane, x + i - 1, y + dy));
            their_row[i] =
                _mm256_blendv_epi8(our_row[i], load(planes_at(seen, plane, x + i - 1, y + dy)),
                                   load(planes_at(needle, PLANE_OPAQUE, x + i - 1, y + dy)));
        }
        widen(&ours, mixed(our_row));
        widen(&theirs, mixed(their_row));
        widen(&column, their_row[1]);
        if (dy == 0) {
            our_level = our_row[1];
            their_level = their_row[1];
        }
    }
    *contrast = _mm256_max_epu8(*contrast, _mm256_sub_epi8(column.high, column.low));
    __m256i lighter = _mm256_adds_epu8(_mm256_subs_epu8(their_level, ours.high),
                                       _mm256_subs_epu8(theirs.low, our_level)),
            darker = _mm256_adds_epu8(_mm256_subs_epu8(ours.low, their_level),
                                      _mm256_subs_epu8(our_level, theirs.high));
    __m256i direct = distance(our_level, their_level);
    __m256i here =
        _mm256_min_epu8(_mm256_max_epu8(distance(lighter, darker), average(direct, each(0))),
                        _mm256_adds_epu8(direct, direct));
    return plane == PLANE_LUMA
               ? here
               : _mm256_sub_epi8(here, _mm256_srli_epi16(here, 3) & _mm256_set1_epi8(255 / 8));
}

/* A float holds these quotients closely enough to round down as integers do. */
ALWAYS_INLINE __m256i share_of_255(__m256i parts, __m256i wholes, int byte)
{
    __m256i part = _mm256_srli_epi32(parts, 8 * byte) & each(255),
            whole = _mm256_srli_epi32(wholes, 8 * byte) & each(255);
    __m256 share = _mm256_div_ps(_mm256_cvtepi32_ps(_mm256_mullo_epi16(part, each(255))),
                                 _mm256_cvtepi32_ps(whole));
    return _mm256_slli_epi32(_mm256_cvttps_epi32(share), 8 * byte);
}

static int strengths_avx2(uint8_t *to, const struct planes *seen, const struct planes *needle,
                          int x, int y)
{
    __m256i contrast = load(planes_at(needle, PLANE_CONTRAST, x, y)), difference = each(0);
    for (int plane = 0; plane < COLOUR_PLANES; plane++)
        difference =
            _mm256_max_epu8(difference, plane_difference(seen, needle, plane, x, y, &contrast));
    difference = _mm256_min_epu8(difference, contrast);
    __m256i strengths =
        share_of_255(difference, contrast, 0) | share_of_255(difference, contrast, 1) |
        share_of_255(difference, contrast, 2) | share_of_255(difference, contrast, 3);
    store(to, strengths);
    __m128i half =
        _mm_max_epu8(_mm256_castsi256_si128(strengths), _mm256_extracti128_si256(strengths, 1));
    half = _mm_max_epu8(half, _mm_srli_epi16(half, 8)) & _mm_set1_epi16(255);
    return ~_mm_cvtsi128_si32(_mm_minpos_epu16(~half)) & 255;
}

void find_kernels_avx2(struct cpu_kernels *kernels)
{
    kernels->find_spots = find_spots_avx2;
    kernels->planes_row = planes_row_avx2;
    kernels->means_row = means_row_avx2;
    kernels->find_shape = find_shape_avx2;
    kernels->strengths = strengths_avx2;
}
