/* Takes one message from plain bytes, with no look at its payload. */
#pragma once

#include "codec/decode/reader.h"
#include "codec/decode/start.h"
#include "codec/message.h"

struct framed {
    uint8_t type;
    struct byte_reader payload;
};

enum framed_result {
    FRAMED_WHOLE,
    FRAMED_CUT,
    FRAMED_TOO_LONG,
    FRAMED_BAD_SIGNATURE,
};

/* `bytes` is not empty. They move past the message, or as much of it as was looked at. */
static inline enum framed_result framed_take(struct byte_reader *bytes, struct framed *out)
{
    struct message signature = message_signature();
    *out = (struct framed){.type = *bytes->at};
    /* It is checked as far as it has come, so that another kind of file is refused at once. */
    if (out->type == MESSAGE_SIGNATURE &&
        start_match(*bytes, signature.data, signature.size) == START_NONE) {
        reader_take_at_most(bytes, signature.size);
        return FRAMED_BAD_SIGNATURE;
    }
    bytes->at++;
    int64_t length;
    enum varint_result result = reader_varint(bytes, &length);
    if (result == VARINT_TOO_LARGE || length > FORMAT_MAX_MESSAGE_BYTES)
        return FRAMED_TOO_LONG;
    out->payload = reader_take_at_most(bytes, (size_t)length);
    bool whole = result == VARINT_READ && reader_left(&out->payload) == (size_t)length;
    return whole ? FRAMED_WHOLE : FRAMED_CUT;
}

static inline bool framed_is_known(uint8_t type)
{
    return type == MESSAGE_SIGNATURE || type == MESSAGE_KEY || type == MESSAGE_UPDATE ||
           type == MESSAGE_HEARTBEAT || type == MESSAGE_STATS || type == MESSAGE_MARK ||
           type == MESSAGE_DRAFT || type == MESSAGE_TALLY || type == MESSAGE_RECORDING ||
           type == MESSAGE_LOSS || type == MESSAGE_OUTAGE || format_is_private(type);
}

/* Whether a writer puts such a message straight after the signature. */
static inline bool framed_follows_signature(uint8_t type)
{
    return type == MESSAGE_KEY || type == MESSAGE_RECORDING;
}
