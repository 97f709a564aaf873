/* Gives the messages of a stream one by one, across gzip and joins. */
#pragma once

#include "codec/decode/decompressor.h"
#include "codec/decode/framed.h"

enum recording_end {
    END_UNKNOWN, /* it may stop after any message, as a saved live stream does */
    END_AWAITED,
    END_SEEN,
};

/* A zeroed struct is an empty one. Positions count plain bytes. */
struct framer {
    struct decompressor input;
    uint64_t position;  /* of the first byte at hand */
    size_t given_bytes; /* of those at hand; they stay until it is sure that they hold no join */
    size_t sure_bytes;  /* of those given */

    uint64_t fault_position; /* of the message last given or refused */
    uint64_t stray_position; /* from where on no type was one that a writer uses; or 0 */
    uint64_t cut_joins;
    enum recording_end end; /* of the present recording, as the decoder finds it */
};

/* Returns 1 with a message, borrowed until the next call or feed, or 0 if it needs more bytes. */
int framer_next(struct framer *framer, struct framed *out, struct error *err);

/* The message last given was corrupt. True if that is because another recording starts within it,
 * which then comes next. */
bool framer_reject(struct framer *framer);

/* The present recording gives way to another. It counts as cut too if its end is awaited. */
void framer_note_join(struct framer *framer, bool is_cut);

bool framer_is_mid_message(const struct framer *framer);
