/* Finds and writes the tokens of a band. The scalar and the AVX2 kernels each include this after
 * defining same_bytes, which counts the equal bytes at the start of two rows, up to LOOK_BYTES. */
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
    return at[0] | (uint64_t)at[1] << 16 | (uint64_t)at[2] << 32;
}

ALWAYS_INLINE uint64_t match_token(int length, int distance)
{
    struct deflate_symbol coded = distance_symbol(distance);
    return (uint64_t)(PART_LENGTH + length) | (uint64_t)(PART_DISTANCE + coded.symbol) << 16 |
           (uint64_t)(PART_EXTRA_BITS + coded.extra_bits) << 32 | (uint64_t)coded.extra << 48;
}

ALWAYS_INLINE uint64_t *add_token(uint64_t *out, uint32_t *part_counts, uint64_t token)
{
    part_counts[(uint16_t)token]++;
    part_counts[(uint16_t)(token >> 16)]++;
    part_counts[(uint16_t)(token >> 32)]++;
    *out = token;
    return out + 1;
}

/* Where the next two pixels (or four gray ones) were last seen, or else `otherwise`. */
ALWAYS_INLINE int recent_distance(uint16_t *recent, const uint8_t *at, int position,
                                  int pixel_bytes, int otherwise)
{
    uint64_t key = read_bytes(at) << (pixel_bytes == 1 ? 32 : 16);
    uint16_t *slot = &recent[key * 0x9e3779b97f4a7c15U >> (64 - RECENT_BITS)];
    int distance = (uint16_t)(position - *slot);
    *slot = (uint16_t)position;
    return (unsigned)(distance - 1) < DEFLATE_WINDOW_BYTES ? distance : otherwise;
}

ALWAYS_INLINE int whole_pixels(int bytes, int pixel_bytes)
{
    return (int)((unsigned)bytes / (unsigned)pixel_bytes * (unsigned)pixel_bytes);
}

ALWAYS_INLINE int extend_match(const uint8_t *at, int distance, int room)
{
    int length = LOOK_BYTES, more = LOOK_BYTES;
    for (; more == LOOK_BYTES && length < room; length += more)
        more = same_bytes(at + length, at + length - distance);
    return min_int(length, room);
}

/* Each step takes the longest of three matches: with the pixel to the left, with the row above,
 * and with the last place that looked the same. Matches are whole pixels, and end with their row.
 */
ALWAYS_INLINE void find_row_tokens(const struct band_rows *band, struct band_tokens *found, int row,
                                   int pixel_bytes)
{
    const uint8_t *start = band->bytes, *at = start + (size_t)row * (size_t)band->row_bytes;
    const uint8_t *end = at + band->row_bytes;
    uint32_t *counts = found->part_counts;
    uint64_t *out = add_token(found->tokens + found->count, counts, literal_token(at++, 1));
    if (row == 0) {
        out = add_token(out, counts, literal_token(at, pixel_bytes));
        at += pixel_bytes;
    }
    int above = row > 0 && band->row_bytes <= DEFLATE_WINDOW_BYTES ? band->row_bytes : pixel_bytes;
    int shortest = shortest_match(band->filter, pixel_bytes);
    for (int misses = 0; at < end;) {
        int recent = recent_distance(found->recent, at, (int)(at - start), pixel_bytes, above);
        int left_length = same_bytes(at, at - pixel_bytes), room = (int)(end - at);
        int above_length = same_bytes(at, at - above), recent_length = same_bytes(at, at - recent);
        int far_length = max_int(above_length, recent_length);
        int far = above_length >= recent_length ? above : recent;
        if (max_int(left_length, far_length) == LOOK_BYTES) {
            if (left_length == LOOK_BYTES) {
                left_length = extend_match(at, pixel_bytes, room);
                for (; left_length >= DEFLATE_MAX_MATCH; left_length -= DEFLATE_MAX_MATCH) {
                    out = add_token(out, counts, match_token(DEFLATE_MAX_MATCH, pixel_bytes));
                    at += DEFLATE_MAX_MATCH;
                }
                if (end - at < room)
                    continue;
            }
            if (far_length == LOOK_BYTES)
                far_length = extend_match(at, far, min_int(room, DEFLATE_MAX_MATCH));
        }
        bool near = left_length + pixel_bytes > far_length;
        int length = whole_pixels(min_int(near ? left_length : far_length, room), pixel_bytes);
        uint64_t match = match_token(length, near ? pixel_bytes : far);
        uint64_t missed = -(uint64_t)(length < shortest);
        out = add_token(out, counts, (literal_token(at, pixel_bytes) & missed) | (match & ~missed));
        at += (pixel_bytes & (int)missed) | (length & ~(int)missed);
        misses = (misses + 1) & (int)missed;
        for (int skip = min_int(misses / MISSES_PER_SKIP, LONGEST_SKIP); skip && at < end; skip--) {
            out = add_token(out, counts, literal_token(at, pixel_bytes));
            at += pixel_bytes;
        }
    }
    found->count = (size_t)(out - found->tokens);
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
