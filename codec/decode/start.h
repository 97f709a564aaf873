/* Finds where a recording starts amid other bytes: at a signature, or at a gzip or zstd header
 * whose data begins with one. */
#pragma once

#include "codec/decode/reader.h"

#define GZIP_MAGIC "\x1f\x8b\x08"
#define GZIP_WINDOW_BITS (16 + 15)

#define ZSTD_MAGIC "\x28\xb5\x2f\xfd"

enum wrapping {
    WRAPPING_NONE,
    WRAPPING_GZIP,
    WRAPPING_ZSTD,
};

enum start_kind {
    START_NONE,
    START_PERHAPS, /* the bytes give out too soon to tell */
    START_FOUND,
};

struct start {
    enum start_kind kind;
    size_t offset;
};

/* Whether the bytes begin with these. */
enum start_kind start_match(struct byte_reader bytes, const void *prefix, size_t size);

/* Whether they begin with the magic number of a wrapping, and of which. */
enum start_kind start_match_magic(struct byte_reader bytes, enum wrapping *wrapping);

/* The first one at an offset from `from` up to, and short of, `to`; it may reach past `to`. With
 * none, the offset is where the search ended. */
struct start start_find(struct byte_reader bytes, size_t from, size_t to);

#define ZSTD_HEADS_BYTES (18 + 3 + 3) /* at most: of a frame, a block and its literals */

/* Whether the later of two starts is only the signature of the earlier, which zstd left in the
 * clear. */
bool start_is_within_zstd(const uint8_t *earlier, const uint8_t *later);
