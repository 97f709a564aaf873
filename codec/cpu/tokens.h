/* What passes between finding a band's matches and writing them.
 *
 * A token is a match, or up to three bytes of a pixel. Either is three parts of 16 bits, each the
 * index of a code, and then some bits as they are. So counting and writing tokens needs no branch.
 *
 * A photograph would be a token for each pixel, and has few matches. So there only runs of zeros
 * are found, and what lies between them is written as it stands.
 */
#pragma once

#include <endian.h>
#include <string.h>

#include "codec/rules/huffman.h"

#define ROW_SPARE_BYTES ((size_t)64) /* vectors may run this far past a row */
#define RECENT_BITS 12

/* The parts below 256 are literal bytes. */
#define PART_LENGTH (256 - DEFLATE_MIN_MATCH)
#define PART_DISTANCE 512
#define PART_EXTRA_BITS (PART_DISTANCE + DISTANCE_SYMBOLS) /* no code: room for that many bits */
#define TOKEN_PARTS (PART_EXTRA_BITS + 14)

#define LITERAL_MAX_BITS 14 /* between runs, so that four codes fit one store */

#define TOKEN_BATCH 2 /* so many empty ones follow the last */
#define EMPTY_TOKEN (PART_EXTRA_BITS * UINT64_C(0x100010001))

/* A row of the bytes to deflate: its filter's number, its samples, and then spare zeros. */
struct band_row {
    const uint8_t *band, *bytes;
    int size, pixel_bytes;
    int up; /* the distance to the last row that is no repeat, or else to the pixel before */
};

/* The next band's pixels. Work on tokens leaves the memory bus idle, so each step fetches some. */
struct upcoming {
    const uint8_t *at, *end;
};

/* All but `tokens` and `upcoming` starts zeroed. */
struct band_tokens {
    uint64_t *tokens;
    size_t count;
    struct upcoming upcoming;
    uint32_t recent[1 << RECENT_BITS]; /* by hash, where it was last seen */
};

/* Zeros of a band that follow a zero. */
struct zero_run {
    uint32_t start, length;
};

/* What a filtered row is like. */
struct row_survey {
    int busy;    /* pixels that are not zero */
    int repeats; /* those of them that start some bytes which came earlier in the row */
};

/* Each is its bits above a byte that says how many they are. */
struct part_codes {
    uint32_t of[TOKEN_PARTS];
};

/* The codes of the bytes. */
struct literal_codes {
    uint64_t of[256];                            /* its bits at the top, and their number lowest */
    uint8_t lengths[256], lows[256], highs[256]; /* the same for shuffles */
    uint8_t packed_highs[256]; /* four bits, below the length; or 0xff if that is over 12 */
};

static inline void literal_code_set(struct literal_codes *codes, int byte, uint16_t code,
                                    uint8_t length)
{
    codes->of[byte] = (uint64_t)code << (64 - length) | length;
    codes->lengths[byte] = length;
    codes->lows[byte] = (uint8_t)code;
    codes->packed_highs[byte] = (uint8_t)(length > 12 ? 0xff : length << 4 | code >> 8);
    codes->highs[byte] = (uint8_t)(code >> 8);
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
