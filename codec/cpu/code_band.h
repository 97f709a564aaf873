/* Finds and writes the matches of a band. The kernels of each engine include this after
 * defining equal_bytes, which has a bit for each of LOOK_BYTES that are the same in two places, and
 * zero_words, which has one for each of eight words of eight bytes that is zero. */
#pragma once

#include <stdlib.h>

#include "base/pages.h"
#include "codec/cpu/kernels.h"

#define MISSES_PER_SKIP 32 /* in noise, more and more pixels are passed over unsearched */
#define LONGEST_SKIP 16

ALWAYS_INLINE uint64_t read_bytes(const uint8_t *at)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return le64toh(bytes);
}

ALWAYS_INLINE uint64_t literal_token(const uint8_t *at, int bytes)
{
    if (bytes == 1)
        return at[0] | (uint64_t)PART_EXTRA_BITS << 16 | (uint64_t)PART_EXTRA_BITS << 32;
    uint64_t pixel = read_bytes(at);
    return ((pixel & 0xff) | (pixel & 0xff0000) << 16) | (pixel & 0xff00) << 8;
}

ALWAYS_INLINE uint64_t match_token(int length, int distance)
{
    struct deflate_symbol coded = distance_symbol(distance);
    return (uint64_t)(PART_LENGTH + length) | (uint64_t)(PART_DISTANCE + coded.symbol) << 16 |
           (uint64_t)(PART_EXTRA_BITS + coded.extra_bits) << 32 | (uint64_t)coded.extra << 48;
}

/* As a branch, it would be a toss-up. */
ALWAYS_INLINE int either(bool condition, int if_true, int if_false)
{
    return if_false ^ ((if_true ^ if_false) & -(int)condition);
}

/* Of the next two pixels, or four gray ones. Filtered samples are more alike, so 16 bytes count. */
ALWAYS_INLINE uint64_t key_hash(const uint8_t *at, int pixel_bytes, bool is_filtered)
{
    uint64_t factor = 0x9e3779b97f4a7c15U;
    if (is_filtered)
        return read_bytes(at) * factor + read_bytes(at + 8) * 0xc2b2ae3d27d4eb4fU;
    return read_bytes(at) * (factor << (pixel_bytes == 1 ? 32 : 64 - 16 * pixel_bytes));
}

/* A bit for each byte up to the first that differs. */
ALWAYS_INLINE uint32_t matching_bytes(const uint8_t *a, const uint8_t *b)
{
    uint32_t equal = equal_bytes(a, b);
    return equal & ~(equal + 1);
}

ALWAYS_INLINE int match_length(const uint8_t *at, ptrdiff_t distance, int room)
{
    int length = 0;
    for (; length < room; length += LOOK_BYTES) {
        uint32_t equal = equal_bytes(at + length, at + length - distance);
        if (equal != UINT32_MAX)
            return min_int(length + bits_lowest(~equal), room);
    }
    return room;
}

ALWAYS_INLINE void fetch_ahead(struct upcoming *upcoming)
{
    if (upcoming->at < upcoming->end) {
        __builtin_prefetch(upcoming->at, 0, 2);
        __builtin_prefetch(upcoming->at + CACHE_LINE_BYTES, 0, 2);
        upcoming->at += (ptrdiff_t)2 * CACHE_LINE_BYTES;
    }
}

struct row_cursor {
    const uint8_t *at, *end;
    uint64_t *out;
    int pixel_bytes;
};

ALWAYS_INLINE void take_literal(struct row_cursor *row)
{
    *row->out++ = literal_token(row->at, row->pixel_bytes);
    if (row->pixel_bytes == 4)
        *row->out++ = literal_token(row->at + 3, 1);
    row->at += row->pixel_bytes;
}

/* Takes a run of one colour, or as much of it as fills whole tokens. */
ALWAYS_INLINE void take_flat_run(struct row_cursor *row)
{
    int step = row->pixel_bytes, length = match_length(row->at, step, (int)(row->end - row->at));
    for (int most = longest_match(step); length >= most; length -= most, row->at += most)
        *row->out++ = match_token(most, step);
    length -= (int)((unsigned)length % (unsigned)step);
    *row->out = match_token(length, step);
    row->out += length >= DEFLATE_MIN_MATCH;
    row->at += either(length >= DEFLATE_MIN_MATCH, length, 0);
}

/* Each step takes the longest of three matches: with the pixel to the left, with the row above,
 * and with the last place that looked the same. Matches are whole pixels, and end with their row.
 */
ALWAYS_INLINE void find_pixel_tokens(const struct band_row *given, struct band_tokens *found,
                                     int pixel_bytes, bool is_filtered)
{
    const uint8_t *start = given->band, *first = given->bytes;
    struct row_cursor row = {first + 1, first + given->size, found->tokens + found->count,
                             pixel_bytes};
    struct upcoming upcoming = found->upcoming;
    int up = given->up;
    *row.out++ = literal_token(first, 1);
    if (first == start)
        take_literal(&row);
    uint32_t pixel_ends = pixel_bytes == 1   ? UINT32_MAX
                          : pixel_bytes == 3 ? 0x24924924
                                             : 0x88888888;
    uint32_t too_short = (uint32_t)bits_below(
        shortest_match(is_filtered ? PNG_FILTER_PAETH : PNG_FILTER_NONE, pixel_bytes) - 1);
    for (int misses = 0; row.at < row.end;) {
        fetch_ahead(&upcoming);
        const uint8_t *at = row.at;
        int room = (int)(row.end - at);
        uint32_t left = matching_bytes(at, at - pixel_bytes);
        if (left == UINT32_MAX && room >= LOOK_BYTES) {
            take_flat_run(&row);
            misses = 0;
            continue;
        }
        uint32_t *slot =
            &found->recent[key_hash(at, pixel_bytes, is_filtered) >> (64 - RECENT_BITS)];
        /* What is out of reach has left the cache too, so the farthest place stands in for it. */
        int back = min_int((int)(at - start) - (int)*slot, DEFLATE_WINDOW_BYTES);
        *slot = (uint32_t)(at - start);
        uint32_t above = matching_bytes(at, at - up);
        uint32_t recent = matching_bytes(at, at - back);
        uint32_t best = left | above | recent;
        if (room < LOOK_BYTES)
            best &= (1U << room) - 1;
        if (best <= too_short) {
            take_literal(&row);
            for (int skip = min_int(++misses / MISSES_PER_SKIP, LONGEST_SKIP);
                 skip && row.at < row.end; skip--)
                take_literal(&row);
            continue;
        }
        int length = pixel_bytes * bits_count(best & pixel_ends);
        int distance =
            either((best & pixel_ends) <= left, pixel_bytes, either(above >= recent, up, back));
        if (best == UINT32_MAX) {
            length = match_length(at, distance, min_int(room, DEFLATE_MAX_MATCH));
            length -= (int)((unsigned)length % (unsigned)pixel_bytes);
        }
        *row.out++ = match_token(length, distance);
        row.at += length;
        misses = 0;
    }
    found->count = (size_t)(row.out - found->tokens);
    found->upcoming = upcoming;
}

/* The zeros of a row that repeats. A match with the byte before has no extra bits. */
ALWAYS_INLINE void add_repeated_row(const struct band_row *row, struct band_tokens *found)
{
    static const uint8_t bytes[] = {PNG_FILTER_UP, 0};
    uint64_t *out = found->tokens + found->count;
    *out++ = literal_token(&bytes[0], 1);
    *out++ = literal_token(&bytes[1], 1);
    for (int left = row->size - 2, length; left > 0; left -= length) {
        length = left < DEFLATE_MIN_MATCH ? 1 : min_int(left, DEFLATE_MAX_MATCH);
        *out++ = length == 1 ? literal_token(&bytes[1], 1) : match_token(length, 1);
    }
    found->count = (size_t)(out - found->tokens);
}

ALWAYS_INLINE void find_row_tokens(const struct band_row *row, struct band_tokens *found,
                                   bool is_filtered)
{
    if (row->pixel_bytes == 1)
        find_pixel_tokens(row, found, 1, is_filtered);
    else if (row->pixel_bytes == 3)
        find_pixel_tokens(row, found, 3, is_filtered);
    else
        find_pixel_tokens(row, found, 4, is_filtered);
}

static void find_tokens(const struct band_row *row, struct band_tokens *found)
{
    if (row->bytes[0] == PNG_FILTER_UP)
        add_repeated_row(row, found);
    else if (row->bytes[0] == PNG_FILTER_NONE)
        find_row_tokens(row, found, false);
    else
        find_row_tokens(row, found, true);
}

/* A bit for each word of eight bytes that is zero, of the next 64 or fewer. */
ALWAYS_INLINE uint64_t zero_words_among(const uint8_t *at, int words)
{
    uint64_t zeros = 0;
    if (words >= 64) {
#pragma GCC unroll 8
        for (int i = 0; i < 64; i += 8)
            zeros |= (uint64_t)zero_words(at + 8 * i) << i;
        return zeros;
    }
    for (int i = 0; i < words; i += 8)
        zeros |= (uint64_t)zero_words(at + 8 * i) << i;
    return zeros & bits_below(words);
}

/* A run is two or more words of zeros, and the zeros on both sides of them. All edges are listed
 * first, so that no branch depends on the length of a run. */
static int find_runs(const struct band_row *row, struct zero_run *runs)
{
    const uint8_t *samples = row->bytes + 1;
    int size = row->size - 1, words = size / 8, count = 0;
    uint16_t edges[4 * PICTURE_MAX_SIDE / 8 + 1];
    uint64_t zeros_before = 0, pairs_before = 0;
    for (int first = 0; first <= words; first += 64) {
        uint64_t zeros = zero_words_among(samples + 8 * first, words - first);
        uint64_t pairs = zeros & (zeros << 1 | zeros_before >> 63);
        for (uint64_t left = pairs ^ (pairs << 1 | pairs_before >> 63); left; left &= left - 1)
            edges[count++] = (uint16_t)(first + bits_lowest(left));
        zeros_before = zeros;
        pairs_before = pairs;
    }
    for (int i = 0; i + 1 < count; i += 2) {
        /* The filter's number is never zero. The first zero stays a literal. */
        int start = 8 * (edges[i] - 1), end = 8 * edges[i + 1];
        start -= bits_lowest(__builtin_bswap64(read_bytes(samples + start - 8))) / 8 - 1;
        end = min_int(end + bits_lowest(read_bytes(samples + end) | UINT64_C(1) << 63) / 8, size);
        runs[i / 2] =
            (struct zero_run){(uint32_t)(samples + start - row->band), (uint32_t)(end - start)};
    }
    return count / 2;
}

static struct row_survey survey_row(const uint8_t *samples, int size, int pixel_bytes)
{
    uint16_t seen[1 << RECENT_BITS] = {0}; /* by hash, some more of it */
    uint64_t pixel_bits = bits_below(8 * pixel_bytes);
    struct row_survey survey = {0};
    for (const uint8_t *at = samples; at + 24 <= samples + size; at += pixel_bytes) {
        uint64_t hash = key_hash(at, pixel_bytes, true) + read_bytes(at + 16) * 0x165667b19e3779f9U;
        uint16_t *slot = &seen[hash >> (64 - RECENT_BITS)];
        int is_busy = (read_bytes(at) & pixel_bits) != 0;
        survey.busy += is_busy;
        survey.repeats += is_busy & (*slot == (uint16_t)(hash >> 32));
        *slot = (uint16_t)(hash >> 32);
    }
    return survey;
}

/* The compiler makes vector code of this. */
static int residual_cost(const uint8_t *samples, int size)
{
    int cost = 0;
    for (const uint8_t *at = samples; at + 32 <= samples + size; at += 32) {
        uint16_t sum = 0;
        for (int i = 0; i < 32; i++) {
            uint8_t negative = (uint8_t)-at[i], away = at[i] < negative ? at[i] : negative;
            sum += (uint8_t)(4 * (uint8_t)(away < 2 ? away : 2) + (uint8_t)(away < 16 ? away : 16));
        }
        cost += sum;
    }
    return cost;
}

/* Joins the codes of `count` bytes, of which only the first `wanted` are written. Each pushes those
 * before it down. Returns false if they are too long for one store, which four never are. */
ALWAYS_INLINE bool put_literals(struct bit_writer *writer, const uint8_t *bytes, int count,
                                int wanted, const struct literal_codes *codes)
{
    uint64_t joined = 0, length = 0;
#pragma GCC unroll 8
    for (int i = 0; i < count; i++) {
        uint64_t code = codes->of[bytes[i]] & -(uint64_t)(i < wanted);
        joined = joined >> (code & 63) | code;
        length += code;
        __asm__("" : "+r"(length)); /* GCC would put off the sums, and run out of registers */
    }
    if (count > 4 && __builtin_expect((uint8_t)length > 56, false))
        return false;
    put_bits(writer, joined >> (-length & 63), (uint8_t)length);
    return true;
}

/* Eight that are too long for one store. */
ALWAYS_INLINE void put_long_literals(struct bit_writer *writer, const uint8_t *bytes,
                                     const struct literal_codes *codes)
{
    __asm__("" : "+r"(bytes)); /* or GCC keeps all eight codes at hand for this rare case */
    put_literals(writer, bytes, 4, 4, codes);
    put_literals(writer, bytes + 4, 4, 4, codes);
}

/* Fewer than eight. A loop over them would end at a place that is hard to foresee. */
ALWAYS_INLINE void put_last_literals(struct bit_writer *writer, const uint8_t *bytes, int count,
                                     const struct literal_codes *codes)
{
    put_literals(writer, bytes, 4, count, codes);
    put_literals(writer, bytes + 4, 3, count - 4, codes);
}

static inline void write_literals(struct bit_writer *given, const uint8_t *bytes, size_t size,
                                  const struct literal_codes *codes, const uint8_t *upcoming)
{
    (void)upcoming; /* this loop has no load to spare */
    struct bit_writer writer = *given;
    for (const uint8_t *end = bytes + size / 8 * 8; bytes < end; bytes += 8) {
        if (!put_literals(&writer, bytes, 8, 8, codes))
            put_long_literals(&writer, bytes, codes);
    }
    put_last_literals(&writer, bytes, (int)(size % 8), codes);
    *given = writer;
}

static void write_tokens(struct bit_writer *given, const struct band_tokens *found,
                         const struct part_codes *parts)
{
    struct bit_writer writer = *given;
    struct upcoming upcoming = found->upcoming;
    for (const uint64_t *next = found->tokens, *end = next + found->count; next < end; next++) {
        fetch_ahead(&upcoming);
        uint64_t token = *next;
        uint64_t first = parts->of[(uint16_t)token], second = parts->of[(uint16_t)(token >> 16)];
        uint64_t third = parts->of[(uint16_t)(token >> 32)];
        uint64_t bits = (third >> 8 | token >> 48) << (second & 63) | second >> 8;
        put_bits(&writer, bits << (first & 63) | first >> 8, (uint8_t)(first + second + third));
    }
    *given = writer;
}

ALWAYS_INLINE void set_band_kernels(struct cpu_kernels *kernels)
{
    kernels->find_tokens = find_tokens;
    kernels->write_tokens = write_tokens;
    kernels->write_literals = write_literals;
    kernels->find_runs = find_runs;
    kernels->survey_row = survey_row;
    kernels->residual_cost = residual_cost;
}
