/* Turns the bytes of a stream, plain, gzip, zstd or within a page, and in any pieces, into
 * pictures. It reads on through recordings that were joined, whole or cut. */
#pragma once

#include "base/pixels.h"
#include "base/tiles.h"
#include "codec/format.h"

struct decoder;

enum decoded_kind {
    DECODED_NOTHING, /* every byte so far is used up: feed more */
    DECODED_PICTURE,
    DECODED_HEARTBEAT,
    DECODED_MARK,
    DECODED_LOSS, /* it has no time */
    /* These come only after decoder_give_steps. */
    DECODED_STEP,
    DECODED_EVENT,
    DECODED_STEP_PICTURE, /* it has no time, and is for step_picture_read */
};

/* Its pointers stay valid until the next decoder_next. */
struct decoded {
    enum decoded_kind kind;
    int64_t time_us;
    const struct tile_set *changed; /* of a picture */
    enum stream_state state;        /* of a heartbeat */
    const char *reason;             /* of a heartbeat; outside text, perhaps empty */
    const char *text;               /* of a mark or a loss; likewise */
    const uint8_t *data; /* of the last three kinds: the payload after any time, unchecked */
    size_t size;
    const struct pixels *exact; /* with them: the picture without any draft */
};

int decoder_new(struct decoder **out, struct error *err);
void decoder_free(struct decoder *decoder);

/* From now on it gives steps, their pictures and events too. */
void decoder_give_steps(struct decoder *decoder);

/* Copies the bytes. */
int decoder_feed(struct decoder *decoder, const void *data, size_t size, struct error *err);

/* Nothing more will be fed. Go on with decoder_next: a cut message may have been holding back the
 * recording that was joined to it. */
void decoder_end(struct decoder *decoder);

/* Takes the next picture, heartbeat, mark or loss, skipping other messages. FAULT_CORRUPT for a
 * corrupt stream; after any error, all later calls give that error too. */
int decoder_next(struct decoder *decoder, struct decoded *out, struct error *err);

/* The last whole picture, with any draft over it, in host memory, even after an error. NULL before
 * the first. The pixels change in decoder_next, when that gives a picture. */
const struct pixels *decoder_picture(const struct decoder *decoder);

/* Whether a message has begun and not ended. */
bool decoder_mid_message(const struct decoder *decoder);

/* At the end of input: whether the last recording was cut, within a message or between two. */
bool decoder_is_cut(const struct decoder *decoder);

/* How many recordings have begun. */
uint64_t decoder_signature_count(const struct decoder *decoder);

/* How many recordings so far were cut, and had another joined to them. */
uint64_t decoder_cut_joins(const struct decoder *decoder);
