/* Holds the bytes fed to a decoder, and unwraps them no further than they are asked for. They come
 * out in parts: one in gzip or zstd ends where another recording starts, with or without its
 * trailer. */
#pragma once

#include <zlib.h>

#include "base/bytes.h"
#include "codec/decode/start.h"
#include "codec/decode/unzstd.h"
#include "codec/page_reader.h"

struct byte_queue {
    struct bytes bytes;
    size_t used;
};

enum decompressor_limit {
    INPUT_OPEN,    /* more of this part may come */
    INPUT_END,     /* of the input */
    INPUT_JOIN,    /* another part follows */
    INPUT_DAMAGED, /* decompressor_damage says how */
};

/* A zeroed struct is an empty one, at the start of a plain part. It must stay where it is. */
struct decompressor {
    struct page_reader page;
    struct byte_queue fed, inflated;
    bool ended;                    /* nothing more will be fed */
    enum decompressor_limit limit; /* what lies past the plain bytes at hand */

    enum wrapping wrapping;
    struct unzstd zstd;
    z_stream gzip;
    size_t own_bytes; /* so many of the next fed bytes are known to belong to this part */
    bool mid_block;
};

void decompressor_release(struct decompressor *input);
int decompressor_feed(struct decompressor *input, const void *data, size_t size, struct error *err);

/* The plain bytes at hand, borrowed until the next decompressor_feed or decompressor_fetch. */
struct byte_reader decompressor_peek(const struct decompressor *input);
void decompressor_skip(struct decompressor *input, size_t size);

/* Returns 1 if there may now be more to peek at, or the limit is new; else 0. */
int decompressor_fetch(struct decompressor *input, struct error *err);

/* In a plain part: a wrapped one starts with the bytes at hand. */
int decompressor_start_wrapping(struct decompressor *input, enum wrapping wrapping,
                                struct error *err);

/* At INPUT_JOIN: drops the bytes at hand, and goes on to the next part. */
void decompressor_cross_join(struct decompressor *input);

/* Whether wrapped data has begun that gives no plain bytes yet. */
bool decompressor_is_mid_block(const struct decompressor *input);

/* At INPUT_JOIN: whether the part gave some plain bytes, and then broke off. */
bool decompressor_broke_off(const struct decompressor *input);

/* At INPUT_DAMAGED. */
int decompressor_damage(const struct decompressor *input, struct error *err);
