/* What passes between finding a band's matches and writing them.
 *
 * A token is a match, or up to three bytes of a pixel. Either is three parts of 16 bits, each the
 * index of a code, and then some bits as they are. So counting and writing tokens needs no branch.
 */
#pragma once

#include "codec/rules/huffman.h"

#define ROW_SPARE_BYTES ((size_t)64) /* vectors may run this far past a row */
#define RECENT_BITS 11

/* The parts below 256 are literal bytes. */
#define PART_LENGTH (256 - DEFLATE_MIN_MATCH)
#define PART_DISTANCE 512
#define PART_EXTRA_BITS (PART_DISTANCE + DISTANCE_SYMBOLS) /* no code: room for that many bits */
#define TOKEN_PARTS (PART_EXTRA_BITS + 14)

#define PLAIN_MAX_BITS 14 /* so that four codes fit one store */

#define TOKEN_BATCH 4 /* so many empty ones follow the last */
#define EMPTY_TOKEN (PART_EXTRA_BITS * UINT64_C(0x100010001))

/* The bytes to deflate: each row is its filter's number and its samples. */
struct band_rows {
    uint8_t *bytes;
    int rows, row_bytes, pixel_bytes;
    enum png_filter filter; /* of the rows that do not repeat */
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

/* Each is its bits above a byte that says how many they are. */
struct part_codes {
    uint32_t of[TOKEN_PARTS];
};
