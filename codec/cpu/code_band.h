/* Finds and writes the tokens of a band. The kernels of each engine include this after
 * defining equal_bytes, which has a bit for each of LOOK_BYTES that are the same in two places. */
#pragma once

#include <endian.h>
#include <string.h>

#include "base/pages.h"
#include "codec/cpu/kernels.h"

#define MISSES_PER_SKIP 2 /* in a photograph, more and more pixels are passed over unsearched */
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

/* Where the next two pixels (or four gray ones) were last seen. */
ALWAYS_INLINE const uint8_t *swap_recent(uint32_t *recent, const uint8_t *start, const uint8_t *at,
                                         int pixel_bytes)
{
    uint64_t factor = 0x9e3779b97f4a7c15U << (pixel_bytes == 1 ? 32 : 64 - 16 * pixel_bytes);
    uint32_t *slot = &recent[read_bytes(at) * factor >> (64 - RECENT_BITS)];
    const uint8_t *seen = start + *slot;
    *slot = (uint32_t)(at - start);
    return seen;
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
ALWAYS_INLINE void find_row_tokens(const struct band_rows *band, struct band_tokens *found, int y,
                                   int up, int pixel_bytes, struct upcoming *upcoming)
{
    const uint8_t *start = band->bytes, *first = start + (size_t)y * (size_t)band->row_bytes;
    struct row_cursor row = {first + 1, first + band->row_bytes, found->tokens + found->count,
                             pixel_bytes};
    *row.out++ = literal_token(first, 1);
    if (y == 0)
        take_literal(&row);
    uint32_t pixel_ends = pixel_bytes == 1   ? UINT32_MAX
                          : pixel_bytes == 3 ? 0x24924924
                                             : 0x88888888;
    uint32_t too_short = (uint32_t)bits_below(shortest_match(band->filter, pixel_bytes) - 1);
    for (int misses = 0; row.at < row.end;) {
        fetch_ahead(upcoming);
        const uint8_t *at = row.at;
        int room = (int)(row.end - at);
        uint32_t left = matching_bytes(at, at - pixel_bytes);
        if (left == UINT32_MAX && room >= LOOK_BYTES) {
            take_flat_run(&row);
            misses = 0;
            continue;
        }
        const uint8_t *seen = swap_recent(found->recent, start, at, pixel_bytes);
        uint32_t above = matching_bytes(at, at - up);
        uint32_t recent = matching_bytes(at, seen) & -(uint32_t)(at - seen <= DEFLATE_WINDOW_BYTES);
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
        int distance = either((best & pixel_ends) <= left, pixel_bytes,
                              either(above >= recent, up, (int)(at - seen)));
        if (best == UINT32_MAX) {
            length = match_length(at, distance, min_int(room, DEFLATE_MAX_MATCH));
            length -= (int)((unsigned)length % (unsigned)pixel_bytes);
        }
        *row.out++ = match_token(length, distance);
        row.at += length;
        misses = 0;
    }
    found->count = (size_t)(row.out - found->tokens);
}

/* The zeros of a row that repeats. A match with the byte before has no extra bits. */
ALWAYS_INLINE void add_repeated_row(const struct band_rows *band, struct band_tokens *found)
{
    static const uint8_t bytes[] = {PNG_FILTER_UP, 0};
    uint64_t *out = found->tokens + found->count;
    *out++ = literal_token(&bytes[0], 1);
    *out++ = literal_token(&bytes[1], 1);
    for (int left = band->row_bytes - 2, length; left > 0; left -= length) {
        length = left < DEFLATE_MIN_MATCH ? 1 : min_int(left, DEFLATE_MAX_MATCH);
        *out++ = length == 1 ? literal_token(&bytes[1], 1) : match_token(length, 1);
    }
    found->count = (size_t)(out - found->tokens);
}

static void find_tokens(const struct band_rows *band, struct band_tokens *found)
{
    struct upcoming upcoming = found->upcoming;
    /* The row above is the last that is there as it is. */
    for (int row = 0, above = -1; row < band->rows; row++) {
        if (band->bytes[(size_t)row * (size_t)band->row_bytes] == PNG_FILTER_UP) {
            add_repeated_row(band, found);
            continue;
        }
        int up = (row - above) * band->row_bytes;
        up = above >= 0 && up <= DEFLATE_WINDOW_BYTES ? up : band->pixel_bytes;
        above = row;
        if (band->pixel_bytes == 1)
            find_row_tokens(band, found, row, up, 1, &upcoming);
        else if (band->pixel_bytes == 3)
            find_row_tokens(band, found, row, up, 3, &upcoming);
        else
            find_row_tokens(band, found, row, up, 4, &upcoming);
    }
    found->upcoming = upcoming;
}

/* Up to 56 bits. It stores eight bytes. */
ALWAYS_INLINE void put_bits(struct bit_writer *writer, uint64_t bits, unsigned count)
{
    writer->pending |= bits << writer->pending_bits;
    count += (unsigned)writer->pending_bits;
    uint64_t stored = htole64(writer->pending);
    memcpy(writer->at, &stored, sizeof stored);
    writer->at += count / 8;
    writer->pending >>= count & ~7U;
    writer->pending_bits = (int)(count & 7);
}

static void write_plain(struct bit_writer *given, const uint8_t *bytes, size_t size,
                        const struct part_codes *parts)
{
    struct bit_writer writer = *given;
    const uint8_t *end = bytes + size;
    for (; bytes + 4 <= end; bytes += 4) {
        uint64_t a = parts->of[bytes[0]], b = parts->of[bytes[1]];
        uint64_t c = parts->of[bytes[2]], d = parts->of[bytes[3]];
        uint64_t first = b >> 8 << (a & 63) | a >> 8, second = d >> 8 << (c & 63) | c >> 8;
        put_bits(&writer, second << ((a + b) & 63) | first, (uint8_t)(a + b + c + d));
    }
    for (; bytes < end; bytes++)
        put_bits(&writer, parts->of[*bytes] >> 8, (uint8_t)parts->of[*bytes]);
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
    kernels->write_plain = write_plain;
}
