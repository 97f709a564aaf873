/* Holds the bytes fed to a decoder, and gunzips them no further than they are asked for. */
#pragma once

#include <zlib.h>

#include "base/bytes.h"
#include "codec/decode/reader.h"

struct byte_queue {
    struct bytes bytes;
    size_t used;
};

/* A zeroed struct is an empty one. It must stay where it is. */
struct inlet {
    enum {
        INLET_UNKNOWN,
        INLET_PLAIN,
        INLET_GZIP
    } wrapping;
    struct byte_queue fed, inflated;
    z_stream gzip;
    bool mid_block;
};

void inlet_release(struct inlet *inlet);
int inlet_feed(struct inlet *inlet, const void *data, size_t size, struct error *err);

/* The plain bytes at hand, borrowed until the next inlet_feed or inlet_fetch. */
struct reader inlet_peek(struct inlet *inlet);
void inlet_skip(struct inlet *inlet, size_t size);

/* Returns 1 if there may now be more to peek at, or 0 if it needs feeding. */
int inlet_fetch(struct inlet *inlet, struct error *err);

bool inlet_is_drained(const struct inlet *inlet);
