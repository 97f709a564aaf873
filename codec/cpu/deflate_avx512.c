#include "codec/cpu/avx512.h"
#include "codec/cpu/kernels.h"

static void pack_samples_avx512(uint8_t *to, const uint32_t *from, int count,
                                enum pixel_order order, enum png_samples samples)
{
    __m512i red_first = _mm512_shuffle_epi8(
        byte_numbers(), pixel_shuffle(order == PIXELS_RGBX ? 0x03020100 : 0x03000102));
    static const uint64_t kept_bytes[] = {[PNG_SAMPLES_RGB] = 0x7777777777777777,
                                          [PNG_SAMPLES_BLUE] = 0x4444444444444444,
                                          [PNG_SAMPLES_RGBA] = UINT64_MAX};
    __m512i packing = _mm512_maskz_compress_epi8(kept_bytes[samples], red_first);
    ptrdiff_t step = (ptrdiff_t)16 * png_pixel_bytes(samples);
    int x = 0;
#pragma GCC unroll 4
    for (; x + 16 <= count; x += 16, to += step) {
        _mm_prefetch((const char *)(from + x) + 4096, _MM_HINT_T0);
        store(to, _mm512_permutexvar_epi8(packing, load(from + x)));
    }
    if (x < count)
        store(to, _mm512_permutexvar_epi8(packing, load_some(from + x, count - x)));
}

/* See paeth_row_avx2. */
static void paeth_row_avx512(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                             int pixel_bytes)
{
    for (int i = 0; i < count; i += 64) {
        __m512i left = load(row + i - pixel_bytes), up = load(above + i);
        __m512i corner = load(above + i - pixel_bytes);
        __m512i low = _mm512_min_epu8(left, up), high = _mm512_max_epu8(left, up);
        __m512i down = _mm512_subs_epu8(corner, low), rise = _mm512_subs_epu8(high, corner);
        __m512i guess = _mm512_mask_mov_epi8(
            corner, _mm512_cmple_epu8_mask(rise, _mm512_subs_epu8(down, rise)), low);
        guess = _mm512_mask_mov_epi8(
            guess, _mm512_cmple_epu8_mask(down, _mm512_subs_epu8(rise, down)), high);
        store(to + i, _mm512_sub_epi8(load(row + i), guess));
    }
}

/* The instruction rounds up, so it is given the complements. */
static void average_row_avx512(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                               int pixel_bytes)
{
    for (int i = 0; i < count; i += 64) {
        __m512i guess = ~_mm512_avg_epu8(~load(row + i - pixel_bytes), ~load(above + i));
        store(to + i, _mm512_sub_epi8(load(row + i), guess));
    }
}

static uint32_t adler_avx512(uint32_t adler, const uint8_t *bytes, size_t size)
{
    const size_t stretch_bytes = 32768; /* no lane overflows */
    __m512i zero = _mm512_setzero_si512(), ones = _mm512_set1_epi16(1);
    __m512i weights = _mm512_sub_epi8(_mm512_set1_epi8(64), byte_numbers());
    for (size_t start = 0; start < size; start += stretch_bytes) {
        size_t count = size - start < stretch_bytes ? size - start : stretch_bytes, at = 0;
        __m512i plain = zero, earlier = zero, weighted = zero;
#pragma GCC unroll 4
        for (; at < count; at += 64) {
            __m512i next = load(bytes + start + at);
            earlier += plain;
            plain += _mm512_sad_epu8(next, zero);
            weighted = _mm512_add_epi32(
                weighted, _mm512_madd_epi16(_mm512_maddubs_epi16(next, weights), ones));
        }
        struct row_sums sums = {(uint64_t)_mm512_reduce_add_epi64(plain),
                                64 * (uint64_t)_mm512_reduce_add_epi64(earlier) +
                                    (uint64_t)_mm512_reduce_add_epi32(weighted)};
        sums.weighted -= (at - count) * sums.plain;
        adler = adler_add_row(adler, sums, (int)count);
    }
    return adler;
}

ALWAYS_INLINE uint32_t equal_bytes(const uint8_t *a, const uint8_t *b)
{
    return _mm256_cmpeq_epi8_mask(_mm256_loadu_epi8(a), _mm256_loadu_epi8(b));
}

ALWAYS_INLINE uint32_t zero_words(const uint8_t *at)
{
    return _mm512_testn_epi64_mask(load(at), load(at));
}

#include "codec/cpu/code_band.h"

/* A byte for each byte value. */
struct table {
    __m512i quarters[4];
};

ALWAYS_INLINE struct table table_of(const uint8_t *bytes)
{
    return (struct table){{load(bytes), load(bytes + 64), load(bytes + 128), load(bytes + 192)}};
}

ALWAYS_INLINE __m512i look_up(const struct table *table, __m512i bytes)
{
    __mmask64 upper = _mm512_movepi8_mask(bytes),
              odd = _mm512_test_epi8_mask(bytes, _mm512_set1_epi8(64));
    __m512i found = _mm512_permutexvar_epi8(bytes, table->quarters[0]);
    found = _mm512_mask_permutexvar_epi8(found, odd, bytes, table->quarters[1]);
    found = _mm512_mask_permutexvar_epi8(found, upper, bytes, table->quarters[2]);
    return _mm512_mask_permutexvar_epi8(found, _kand_mask64(upper, odd), bytes, table->quarters[3]);
}

/* Eight strings of bits. */
struct bit_lanes {
    __m512i bits, counts;
};

/* Joins each four codes of 16 bits into one of 64. */
ALWAYS_INLINE struct bit_lanes join_codes(__m512i codes, __m512i lengths)
{
    __m512i low_16 = _mm512_set1_epi32(0xffff), low_32 = _mm512_set1_epi64(0xffffffff);
    codes = (codes & low_16) | _mm512_sllv_epi32(_mm512_srli_epi32(codes, 16), lengths & low_16);
    __m512i zero = _mm512_setzero_si512(), first_two = _mm512_sad_epu8(lengths & low_32, zero);
    return (struct bit_lanes){(codes & low_32) |
                                  _mm512_sllv_epi64(_mm512_srli_epi64(codes, 32), first_two),
                              _mm512_sad_epu8(lengths, zero)};
}

/* A bit_writer. What is pending is in every lane. */
struct lane_writer {
    uint8_t *at;
    struct bit_lanes pending;
};

/* Writes the first `count` lanes. Each is moved to where it starts in a byte, and hands its last,
 * partial byte to the next. A lane of under eight bits may hand on what it was given, which takes a
 * second round. */
ALWAYS_INLINE void put_lanes(struct lane_writer *writer, struct bit_lanes lanes, int count,
                             int rounds)
{
    __m512i zero = _mm512_setzero_si512(), seven = _mm512_set1_epi64(7), ends = lanes.counts;
    ends += _mm512_alignr_epi64(ends, zero, 7);
    ends += _mm512_alignr_epi64(ends, zero, 6);
    ends += _mm512_alignr_epi64(ends, zero, 4) + writer->pending.counts;
    __m512i starts = (ends - lanes.counts) & seven, whole = (starts + lanes.counts) & ~seven;
    __m512i bits = _mm512_sllv_epi64(lanes.bits, starts), partial;
    for (int round = 0; round < rounds; round++) {
        partial = _mm512_srlv_epi64(bits, whole);
        bits |= _mm512_alignr_epi64(partial, writer->pending.bits, 7);
    }
    uint64_t kept =
        _bzhi_u64(~_mm512_movepi8_mask(_mm512_sllv_epi64(~zero, whole)), 8 * (unsigned)count);
    store(writer->at, _mm512_maskz_compress_epi8(kept, bits));
    writer->at += bits_count(kept);
    __m512i last = _mm512_set1_epi64(count - 1);
    writer->pending = (struct bit_lanes){_mm512_permutexvar_epi64(last, partial),
                                         _mm512_permutexvar_epi64(last, ends) & seven};
}

ALWAYS_INLINE struct bit_lanes interleave(struct bit_lanes even, struct bit_lanes odd, int first)
{
    __m512i order = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11) + _mm512_set1_epi64(first);
    return (struct bit_lanes){_mm512_permutex2var_epi64(even.bits, order, odd.bits),
                              _mm512_permutex2var_epi64(even.counts, order, odd.counts)};
}

/* Up to eight times eight bytes. */
ALWAYS_INLINE void put_eights(struct lane_writer *writer, const struct table *tables,
                              const uint8_t *bytes, int count)
{
    /* Unpacking then parts each eight into its first and its second four. */
    __m512i next = _mm512_shuffle_epi32(load(bytes), _MM_PERM_DBCA), zero = _mm512_setzero_si512();
    __m512i lengths = look_up(&tables[0], next), lows = look_up(&tables[1], next),
            highs = look_up(&tables[2], next);
    struct bit_lanes first =
        join_codes(_mm512_unpacklo_epi8(lows, highs), _mm512_unpacklo_epi8(lengths, zero));
    struct bit_lanes second =
        join_codes(_mm512_unpackhi_epi8(lows, highs), _mm512_unpackhi_epi8(lengths, zero));
    struct bit_lanes both = {first.bits | _mm512_sllv_epi64(second.bits, first.counts),
                             first.counts + second.counts};
    if (!_mm512_cmpgt_epi64_mask(both.counts, _mm512_set1_epi64(56))) {
        put_lanes(writer, both, count, 1);
        return;
    }
    put_lanes(writer, interleave(first, second, 0), min_int(2 * count, 8), 2);
    if (count > 4)
        put_lanes(writer, interleave(first, second, 4), 2 * count - 8, 2);
}

static void write_literals_avx512(struct bit_writer *given, const uint8_t *bytes, size_t size,
                                  const struct literal_codes *codes, const uint8_t *upcoming)
{
    struct table tables[] = {table_of(codes->lengths), table_of(codes->lows),
                             table_of(codes->highs)};
    struct lane_writer lanes = {
        given->at,
        {_mm512_set1_epi64((long long)given->pending), _mm512_set1_epi64(given->pending_bits)}};
    for (int at = 0, eights = (int)(size / 8); at < eights; at += 8) {
        __builtin_prefetch(upcoming + 16 * at, 0, 2);
        __builtin_prefetch(upcoming + 16 * at + CACHE_LINE_BYTES, 0, 2);
        put_eights(&lanes, tables, bytes + 8 * at, min_int(eights - at, 8));
    }
    struct bit_writer writer = {lanes.at, (uint64_t)lanes.pending.bits[0],
                                (int)lanes.pending.counts[0]};
    put_last_literals(&writer, bytes + size / 8 * 8, (int)(size % 8), codes);
    *given = writer;
}

void deflate_kernels_avx512(struct cpu_kernels *kernels)
{
    set_band_kernels(kernels);
    kernels->pack_samples = pack_samples_avx512;
    kernels->paeth_row = paeth_row_avx512;
    kernels->average_row = average_row_avx512;
    kernels->adler = adler_avx512;
    kernels->write_literals = write_literals_avx512;
}
