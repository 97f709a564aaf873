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

enum inlet_limit {
    INLET_OPEN,    /* more of this part may come */
    INLET_END,     /* of the input */
    INLET_JOIN,    /* another part follows */
    INLET_DAMAGED, /* inlet_damage says how */
};

/* A zeroed struct is an empty one, at the start of a plain part. It must stay where it is. */
struct inlet {
    struct page_reader page;
    struct byte_queue fed, inflated;
    bool ended;             /* nothing more will be fed */
    enum inlet_limit limit; /* what lies past the plain bytes at hand */

    enum wrapping wrapping;
    struct unzstd zstd;
    z_stream gzip;
    size_t own_bytes; /* so many of the next fed bytes are known to belong to this part */
    bool mid_block;
};

void inlet_release(struct inlet *inlet);
int inlet_feed(struct inlet *inlet, const void *data, size_t size, struct error *err);

/* The plain bytes at hand, borrowed until the next inlet_feed or inlet_fetch. */
struct reader inlet_peek(const struct inlet *inlet);
void inlet_skip(struct inlet *inlet, size_t size);

/* Returns 1 if there may now be more to peek at, or the limit is new; else 0. */
int inlet_fetch(struct inlet *inlet, struct error *err);

/* In a plain part: a wrapped one starts with the bytes at hand. */
int inlet_start_wrapping(struct inlet *inlet, enum wrapping wrapping, struct error *err);

/* At INLET_JOIN: drops the bytes at hand, and goes on to the next part. */
void inlet_cross_join(struct inlet *inlet);

/* Whether wrapped data has begun that gives no plain bytes yet. */
bool inlet_is_mid_block(const struct inlet *inlet);

/* At INLET_JOIN: whether the part gave some plain bytes, and then broke off. */
bool inlet_broke_off(const struct inlet *inlet);

/* At INLET_DAMAGED. */
int inlet_damage(const struct inlet *inlet, struct error *err);
