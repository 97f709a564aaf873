#include "codec/cpu/avx2.h"
#include "codec/cpu/kernels.h"

/* Each half is packed and stored by itself, which costs less than closing the gap between them. */
ALWAYS_INLINE void store_packed(uint8_t *to, ptrdiff_t half_bytes, __m256i pixels, __m256i packing)
{
    __m256i packed = _mm256_shuffle_epi8(pixels, packing);
    _mm_storeu_si128((__m128i *)to, _mm256_castsi256_si128(packed));
    _mm_storeu_si128((__m128i *)(to + half_bytes), _mm256_extracti128_si256(packed, 1));
}

static void pack_samples_avx2(uint8_t *to, const uint32_t *from, int count, enum pixel_order order,
                              enum png_samples samples)
{
    __m128i picks = samples == PNG_SAMPLES_BLUE
                        ? _mm_setr_epi8(2, 6, 10, 14, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
                        : _mm_setr_epi8(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    __m256i to_rgbx = cleaning_shuffle(order == PIXELS_RGBX ? PIXELS_BGRX : PIXELS_RGBX);
    __m256i packing = _mm256_shuffle_epi8(to_rgbx, _mm256_broadcastsi128_si256(picks));
    if (samples == PNG_SAMPLES_RGBA)
        packing = pixel_shuffle(order == PIXELS_RGBX ? 0x03020100 : 0x03000102);
    ptrdiff_t step = (ptrdiff_t)8 * png_pixel_bytes(samples);
    int x = 0;
    for (; x + 32 <= count; x += 32) {
        prefetch_next_page(from + x);
        prefetch_next_page(from + x + 16);
#pragma GCC unroll 4
        for (int i = 0; i < 32; i += 8, to += step)
            store_packed(to, step / 2, load(from + x + i), packing);
    }
    for (; x < count; x += 8, to += step)
        store_packed(to, step / 2, load_some(from + x, count - x), packing);
}

/* Those of `far` that are at least twice `near`. The others are zero. */
ALWAYS_INLINE __m256i if_twice(__m256i far, __m256i near)
{
    __m256i lacking = _mm256_subs_epu8(near, _mm256_subs_epu8(far, near));
    return far & _mm256_cmpeq_epi8(lacking, _mm256_setzero_si256());
}

/* Paeth's guess is the corner, unless the lower of left and above lies twice as far below it as the
 * higher lies above it, or the other way round. Then it is that one. This needs only 8 bits. */
static void paeth_row_avx2(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                           int pixel_bytes)
{
    for (int i = 0; i < count; i += 32) {
        __m256i left = load(row + i - pixel_bytes), up = load(above + i);
        __m256i corner = load(above + i - pixel_bytes);
        __m256i down = _mm256_subs_epu8(corner, _mm256_min_epu8(left, up));
        __m256i rise = _mm256_subs_epu8(_mm256_max_epu8(left, up), corner);
        __m256i guess =
            _mm256_add_epi8(corner, _mm256_sub_epi8(if_twice(rise, down), if_twice(down, rise)));
        store(to + i, _mm256_sub_epi8(load(row + i), guess));
    }
}

/* The instruction rounds up, so it is given the complements. */
static void average_row_avx2(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                             int pixel_bytes)
{
    for (int i = 0; i < count; i += 32) {
        __m256i guess = ~_mm256_avg_epu8(~load(row + i - pixel_bytes), ~load(above + i));
        store(to + i, _mm256_sub_epi8(load(row + i), guess));
    }
}

ALWAYS_INLINE uint64_t sum_of_lanes(__m256i lanes)
{
    uint32_t values[8];
    store(values, lanes);
    uint64_t sum = 0;
    for (int i = 0; i < 8; i++)
        sum += values[i];
    return sum;
}

/* Sums of the vectors so far: of their bytes, of those of the vectors before each, and of each byte
 * times its distance from its vector's end. */
struct adler_lanes {
    __m256i plain, earlier, weighted;
};

/* At most 16, so that all can be added in 16 bits, and only the totals multiplied. Whole halves are
 * added, and their odd bytes are taken out afterwards. */
ALWAYS_INLINE void add_vectors(struct adler_lanes *sums, const uint8_t *bytes, int count)
{
    __m256i both = _mm256_setzero_si256(), odd = both, earlier_both = both, earlier_odd = both;
#pragma GCC unroll 16
    for (int i = 0; i < count; i++) {
        __m256i next = load(bytes + 32 * i);
        earlier_both = _mm256_add_epi16(earlier_both, both);
        earlier_odd = _mm256_add_epi16(earlier_odd, odd);
        both = _mm256_add_epi16(both, next);
        odd = _mm256_add_epi16(odd, _mm256_srli_epi16(next, 8));
        __asm__("" : "+x"(both), "+x"(odd), "+x"(earlier_both), "+x"(earlier_odd));
    }
    __m256i even = _mm256_sub_epi16(both, _mm256_slli_epi16(odd, 8)), ones = each_half(1);
    __m256i earlier_even = _mm256_sub_epi16(earlier_both, _mm256_slli_epi16(earlier_odd, 8));
    __m256i weights = _mm256_setr_epi16(32, 30, 28, 26, 24, 22, 20, 18, 16, 14, 12, 10, 8, 6, 4, 2);
    sums->earlier = _mm256_add_epi32(
        _mm256_add_epi32(sums->earlier, _mm256_mullo_epi32(sums->plain, each(count))),
        _mm256_add_epi32(_mm256_madd_epi16(earlier_even, ones),
                         _mm256_madd_epi16(earlier_odd, ones)));
    sums->plain =
        _mm256_add_epi32(sums->plain, _mm256_madd_epi16(_mm256_add_epi16(even, odd), ones));
    sums->weighted = _mm256_add_epi32(
        sums->weighted, _mm256_add_epi32(_mm256_madd_epi16(even, weights),
                                         _mm256_madd_epi16(odd, _mm256_sub_epi16(weights, ones))));
}

/* ISA-L's takes a tenth of the whole PNG's time. The zeros after the bytes fill the last vector. */
static uint32_t adler_avx2(uint32_t adler, const uint8_t *bytes, size_t size)
{
    const size_t stretch_bytes = 16384; /* no lane overflows */
    for (size_t start = 0; start < size; start += stretch_bytes) {
        int count = (int)(size - start < stretch_bytes ? size - start : stretch_bytes);
        int vectors = divide_up(count, 32), at = 0;
        struct adler_lanes lanes = {0};
        for (; at + 16 <= vectors; at += 16)
            add_vectors(&lanes, bytes + start + 32 * at, 16);
        add_vectors(&lanes, bytes + start + 32 * at, vectors - at);
        struct row_sums sums = {sum_of_lanes(lanes.plain),
                                32 * sum_of_lanes(lanes.earlier) + sum_of_lanes(lanes.weighted)};
        sums.weighted -= (uint64_t)(32 * vectors - count) * sums.plain;
        adler = adler_add_row(adler, sums, count);
    }
    return adler;
}

ALWAYS_INLINE uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    return (uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(load(a), load(b)));
}

ALWAYS_INLINE uint32_t zero_words(const uint8_t *at)
{
    __m256i low = _mm256_cmpeq_epi64(load(at), _mm256_setzero_si256());
    __m256i high = _mm256_cmpeq_epi64(load(at + 32), _mm256_setzero_si256());
    return (uint32_t)(_mm256_movemask_pd(_mm256_castsi256_pd(low)) |
                      _mm256_movemask_pd(_mm256_castsi256_pd(high)) << 4);
}

#include "codec/cpu/code_band.h"

/* A shuffle reaches 16 entries, so a table holds only the residuals from -32 to 31. Each part but
 * the first is the difference from the one before, as a shuffle gives zero below its part. */
struct near_table {
    __m256i parts[4];
};

ALWAYS_INLINE struct near_table near_table_of(const uint8_t *table)
{
    struct near_table near;
    __m256i before = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        const uint8_t *first = table + (uint8_t)(16 * i - 32);
        __m256i part = _mm256_broadcastsi128_si256(_mm_loadu_si128((const __m128i *)first));
        near.parts[i] = part ^ before;
        before = part;
    }
    return near;
}

ALWAYS_INLINE __m256i look_up(const struct near_table *table, __m256i index)
{
    __m256i found = _mm256_setzero_si256();
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++, index = _mm256_sub_epi8(index, _mm256_set1_epi8(16)))
        found ^= _mm256_shuffle_epi8(table->parts[i], index);
    return found;
}

/* Joins each four codes of 16 bits into one of 64. The first of two is moved up against the second,
 * and then both are moved down. */
ALWAYS_INLINE __m256i join_codes(__m256i codes, __m256i lengths)
{
    __m256i factors = _mm256_sllv_epi32(each(1 << 16), lengths & each(0xff)) | each(1);
    __m256i gaps =
        _mm256_subs_epu16(_mm256_set1_epi64x(32), _mm256_madd_epi16(lengths, each_half(1)));
    return _mm256_srlv_epi64(_mm256_sllv_epi32(_mm256_madd_epi16(codes, factors), gaps), gaps);
}

/* Joins the codes of each eight of 32 bytes. If one is not in the tables, their count is too large.
 */
ALWAYS_INLINE void join_literals(const struct near_table *tables, const uint8_t *bytes,
                                 uint64_t *joined, uint64_t *counts)
{
    __m256i zero = _mm256_setzero_si256(), low_four = _mm256_set1_epi8(15);
    /* Unpacking then parts each eight into its first and its second four. */
    __m256i index = _mm256_add_epi8(_mm256_shuffle_epi32(load(bytes), _MM_SHUFFLE(3, 1, 2, 0)),
                                    _mm256_set1_epi8(32));
    __m256i is_far = _mm256_cmpeq_epi8(_mm256_max_epu8(index, _mm256_set1_epi8(64)), index);
    __m256i lows = look_up(&tables[0], index), highs = look_up(&tables[1], index) | is_far;
    __m256i lengths = _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(_mm_setr_epi8(
                                              0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 0, 0, 64)),
                                          _mm256_srli_epi16(highs, 4) & low_four);
    __m256i first_lengths = _mm256_unpacklo_epi8(lengths, zero),
            second_lengths = _mm256_unpackhi_epi8(lengths, zero);
    __m256i first = join_codes(_mm256_unpacklo_epi8(lows, highs & low_four), first_lengths),
            second = join_codes(_mm256_unpackhi_epi8(lows, highs & low_four), second_lengths);
    __m256i first_counts = _mm256_sad_epu8(first_lengths, zero);
    store(joined, first | _mm256_sllv_epi64(second, first_counts));
    store(counts, first_counts + _mm256_sad_epu8(second_lengths, zero));
}

static void write_literals_avx2(struct bit_writer *given, const uint8_t *bytes, size_t size,
                                const struct literal_codes *codes, const uint8_t *upcoming)
{
    enum {
        STRETCH_EIGHTS = 64
    };
    struct near_table tables[] = {near_table_of(codes->lows), near_table_of(codes->packed_highs)};
    struct bit_writer writer = *given;
    for (size_t left = size / 8, eights; left > 0; left -= eights, bytes += 8 * eights) {
        uint64_t joined[STRETCH_EIGHTS], counts[STRETCH_EIGHTS];
        eights = left < STRETCH_EIGHTS ? left : STRETCH_EIGHTS;
        for (size_t at = 0; at < eights; at += 4, upcoming += CACHE_LINE_BYTES) {
            __builtin_prefetch(upcoming, 0, 2);
            join_literals(tables, bytes + 8 * at, &joined[at], &counts[at]);
        }
        for (size_t at = 0; at < eights; at++) {
            if (__builtin_expect(counts[at] <= 56, true))
                put_bits(&writer, joined[at], (unsigned)counts[at]);
            else
                put_long_literals(&writer, bytes + 8 * at, codes);
        }
    }
    put_last_literals(&writer, bytes, (int)(size % 8), codes);
    *given = writer;
}

void deflate_kernels_avx2(struct cpu_kernels *kernels)
{
    kernels->pack_samples = pack_samples_avx2;
    kernels->paeth_row = paeth_row_avx2;
    kernels->average_row = average_row_avx2;
    kernels->adler = adler_avx2;
    set_band_kernels(kernels);
    if (!__builtin_cpu_is("znver1")) /* whose vectors shift slowly */
        kernels->write_literals = write_literals_avx2;
}
