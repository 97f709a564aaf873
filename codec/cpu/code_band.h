/* Finds and writes the tokens of a band. The scalar and the AVX2 kernels each include this after
 * defining equal_bytes, which has a bit for each of LOOK_BYTES that are the same in two places. */
#pragma once

#include <endian.h>
#include <string.h>

#include "codec/cpu/kernels.h"

#define MISSES_PER_SKIP 8 /* in a photograph, more and more pixels are passed over unsearched */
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

ALWAYS_INLINE uint64_t either(bool condition, uint64_t if_true, uint64_t if_false)
{
    return if_false ^ ((if_true ^ if_false) & -(uint64_t)condition); /* as a branch, it is a toss-up */
}

/* Where the next two pixels (or four gray ones) were last seen. */
ALWAYS_INLINE const uint8_t *swap_recent(uint32_t *recent, const uint8_t *start, const uint8_t *at,
                                         int pixel_bytes)
{
    uint64_t factor = 0x9e3779b97f4a7c15U << (pixel_bytes == 1 ? 32 : 16);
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

struct row_cursor {
    const uint8_t *at, *end;
    uint64_t *out;
    int pixel_bytes, shortest;
};

ALWAYS_INLINE void take_literal(struct row_cursor *row)
{
    *row->out++ = literal_token(row->at, row->pixel_bytes);
    row->at += row->pixel_bytes;
}

/* For a match that is longer than one look, or near the end of the row. */
ALWAYS_INLINE void take_long_match(struct row_cursor *row, bool runs_left, int far)
{
    int room = (int)(row->end - row->at), step = row->pixel_bytes;
    int left = runs_left ? match_length(row->at, step, room) : 0;
    if (left >= DEFLATE_MAX_MATCH) {
        for (; left >= DEFLATE_MAX_MATCH; left -= DEFLATE_MAX_MATCH, row->at += DEFLATE_MAX_MATCH)
            *row->out++ = match_token(DEFLATE_MAX_MATCH, step);
        return;
    }
    int length = match_length(row->at, far, min_int(room, DEFLATE_MAX_MATCH));
    length = (int)((unsigned)max_int(left, length) / (unsigned)step) * step;
    int distance = (int)either(left >= length, (uint64_t)step, (uint64_t)far);
    if (length < row->shortest) {
        take_literal(row);
        return;
    }
    *row->out++ = match_token(length, distance);
    row->at += length;
}

/* Each step takes the longest of three matches: with the pixel to the left, with the row above,
 * and with the last place that looked the same. Matches are whole pixels, and end with their row.
 * The next step waits for this one's length, so that is worked out first and in few instructions. */
ALWAYS_INLINE void find_row_tokens(const struct band_rows *band, struct band_tokens *found, int y,
                                   int pixel_bytes)
{
    const uint8_t *start = band->bytes, *first = start + (size_t)y * (size_t)band->row_bytes;
    struct row_cursor row = {first + 1,   first + band->row_bytes,
                             found->tokens + found->count,
                             pixel_bytes, shortest_match(band->filter, pixel_bytes)};
    *row.out++ = literal_token(first, 1);
    if (y == 0)
        take_literal(&row);
    int up = y > 0 && band->row_bytes <= DEFLATE_WINDOW_BYTES ? band->row_bytes : pixel_bytes;
    uint32_t pixel_ends = pixel_bytes == 1 ? UINT32_MAX : 0x24924924;
    for (int misses = 0; row.at < row.end;) {
        const uint8_t *at = row.at, *seen = swap_recent(found->recent, start, at, pixel_bytes);
        uint32_t left = matching_bytes(at, at - pixel_bytes), above = matching_bytes(at, at - up);
        uint32_t recent = matching_bytes(at, seen) & -(uint32_t)(at - seen <= DEFLATE_WINDOW_BYTES);
        uint32_t best = left | above | recent;
        int far = (int)either(above >= recent, (uint64_t)up, (uint64_t)(at - seen));
        if (best == UINT32_MAX || row.end - at < LOOK_BYTES) {
            take_long_match(&row, left == best, far);
            misses = 0;
            continue;
        }
        int length = pixel_bytes * bits_count(best & pixel_ends);
        bool missed = length < row.shortest;
        row.at += pixel_bytes == 1 ? (int)either(missed, 1, (uint64_t)length)
                                   : pixel_bytes * bits_count((best & pixel_ends) | 4);
        uint64_t distance = either((best & pixel_ends) <= left, (uint64_t)pixel_bytes, (uint64_t)far);
        *row.out++ = either(missed, literal_token(at, pixel_bytes), match_token(length, (int)distance));
        misses = (misses + 1) & -(int)missed;
        if (misses < MISSES_PER_SKIP)
            continue;
        for (int skip = min_int(misses / MISSES_PER_SKIP, LONGEST_SKIP); skip && row.at < row.end; skip--)
            take_literal(&row);
    }
    found->count = (size_t)(row.out - found->tokens);
}

static void find_tokens(const struct band_rows *band, struct band_tokens *found)
{
    for (int row = 0; row < band->rows; row++) {
        if (band->pixel_bytes == 1)
            find_row_tokens(band, found, row, 1);
        else
            find_row_tokens(band, found, row, 3);
    }
}

static void write_tokens(struct bit_writer *writer, const struct band_tokens *found,
                         const struct part_codes *parts)
{
    uint8_t *at = writer->at;
    uint64_t pending = writer->pending;
    unsigned pending_bits = (unsigned)writer->pending_bits;
    for (const uint64_t *next = found->tokens, *end = next + found->count; next < end; next++) {
        uint64_t token = *next;
        uint16_t first = (uint16_t)token, second = (uint16_t)(token >> 16);
        uint16_t third = (uint16_t)(token >> 32);
        uint64_t bits = (parts->bits[third] | token >> 48) << parts->lengths[second];
        bits = (bits | parts->bits[second]) << parts->lengths[first] | parts->bits[first];
        pending |= bits << pending_bits;
        pending_bits += parts->lengths[first] + parts->lengths[second] + parts->lengths[third];
        uint64_t stored = htole64(pending);
        memcpy(at, &stored, sizeof stored);
        at += pending_bits / 8;
        pending >>= pending_bits & ~7U;
        pending_bits &= 7;
    }
    *writer = (struct bit_writer){at, pending, (int)pending_bits};
}
