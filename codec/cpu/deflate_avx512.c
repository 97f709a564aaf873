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

ALWAYS_INLINE __m512i byte_distance(__m512i a, __m512i b)
{
    return _mm512_subs_epu8(a, b) | _mm512_subs_epu8(b, a);
}

/* In 8 bits: if left and above lie on one side of the corner, the corner cannot be the nearest. */
static void paeth_row_avx512(uint8_t *to, const uint8_t *row, const uint8_t *above, int count,
                             int pixel_bytes)
{
    for (int i = 0; i < count; i += 64) {
        __m512i left = load(row + i - pixel_bytes), up = load(above + i);
        __m512i corner = load(above + i - pixel_bytes);
        __m512i from_left = byte_distance(up, corner), from_up = byte_distance(left, corner);
        __mmask64 both_sides =
            _mm512_cmple_epu8_mask(corner, left) ^ _mm512_cmple_epu8_mask(corner, up);
        __m512i from_corner = _mm512_mask_mov_epi8(_mm512_set1_epi8(-1), both_sides,
                                                   byte_distance(from_left, from_up));
        __m512i guess =
            _mm512_mask_mov_epi8(corner, _mm512_cmple_epu8_mask(from_up, from_corner), up);
        guess = _mm512_mask_mov_epi8(
            guess, _mm512_cmple_epu8_mask(from_left, _mm512_min_epu8(from_up, from_corner)), left);
        store(to + i, _mm512_sub_epi8(load(row + i), guess));
    }
}

static uint32_t adler_avx512(const uint8_t *bytes, size_t size)
{
    const size_t stretch_bytes = 32768; /* no lane overflows */
    __m512i zero = _mm512_setzero_si512(), ones = _mm512_set1_epi16(1);
    __m512i weights = _mm512_sub_epi8(_mm512_set1_epi8(64), byte_numbers());
    uint32_t adler = 1;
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

#include "codec/cpu/code_band.h"

/* A byte for each byte value. */
struct table {
    __m512i quarters[4];
};

ALWAYS_INLINE struct table table_of(const struct part_codes *parts, int shift)
{
    uint8_t bytes[256];
    for (int i = 0; i < 256; i++)
        bytes[i] = (uint8_t)(parts->of[i] >> shift);
    return (struct table){{load(bytes), load(bytes + 64), load(bytes + 128), load(bytes + 192)}};
}

ALWAYS_INLINE __m512i look_up(const struct table *table, __m512i bytes)
{
    return _mm512_mask_mov_epi8(
        _mm512_permutex2var_epi8(table->quarters[0], bytes, table->quarters[1]),
        _mm512_movepi8_mask(bytes),
        _mm512_permutex2var_epi8(table->quarters[2], bytes, table->quarters[3]));
}

/* Joins each four codes of 16 bits into one of 64. */
ALWAYS_INLINE void join_codes(__m512i codes, __m512i lengths, uint64_t *joined, uint64_t *counts)
{
    __m512i low_16 = _mm512_set1_epi32(0xffff), low_32 = _mm512_set1_epi64(0xffffffff);
    codes = (codes & low_16) | _mm512_sllv_epi32(_mm512_srli_epi32(codes, 16), lengths & low_16);
    lengths = _mm512_madd_epi16(lengths, _mm512_set1_epi16(1));
    store(joined,
          (codes & low_32) | _mm512_sllv_epi64(_mm512_srli_epi64(codes, 32), lengths & low_32));
    store(counts, _mm512_sad_epu8(lengths, _mm512_setzero_si512()));
}

static void write_plain_avx512(struct bit_writer *given, const uint8_t *bytes, size_t size,
                               const struct part_codes *parts)
{
    enum {
        STRETCH_BYTES = 512
    };
    struct table lengths = table_of(parts, 0), lows = table_of(parts, 8),
                 highs = table_of(parts, 16);
    /* Unpacking takes half of each quarter, so the bytes are spread for it. */
    __m512i spreading = _mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7), zero = _mm512_setzero_si512();
    struct bit_writer writer = *given;
    for (; size >= STRETCH_BYTES; size -= STRETCH_BYTES) {
        uint64_t joined[STRETCH_BYTES / 4], counts[STRETCH_BYTES / 4];
        for (int at = 0; at < STRETCH_BYTES / 4; at += 16, bytes += 64) {
            __m512i next = _mm512_permutexvar_epi64(spreading, load(bytes));
            __m512i length = look_up(&lengths, next), low = look_up(&lows, next),
                    high = look_up(&highs, next);
            join_codes(_mm512_unpacklo_epi8(low, high), _mm512_unpacklo_epi8(length, zero),
                       joined + at, counts + at);
            join_codes(_mm512_unpackhi_epi8(low, high), _mm512_unpackhi_epi8(length, zero),
                       joined + at + 8, counts + at + 8);
        }
#pragma GCC unroll 8
        for (int at = 0; at < STRETCH_BYTES / 4; at++)
            put_bits(&writer, joined[at], (unsigned)counts[at]);
    }
    *given = writer;
    write_plain(given, bytes, size, parts);
}

void deflate_kernels_avx512(struct cpu_kernels *kernels)
{
    set_band_kernels(kernels);
    kernels->pack_samples = pack_samples_avx512;
    kernels->paeth_row = paeth_row_avx512;
    kernels->adler = adler_avx512;
    kernels->write_plain = write_plain_avx512;
}
