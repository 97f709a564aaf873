#include "codec/decode/seam.h"

#include "codec/decode/framed.h"
#include "codec/decode/start.h"

/* So many messages of known types do not follow each other by chance. */
#define WITNESSES 3

#define NO_TIME (-1)

static int64_t time_of(struct framed message)
{
    int64_t time_us;
    bool in_order = message.type == MESSAGE_KEY || message.type == MESSAGE_UPDATE ||
                    message.type == MESSAGE_HEARTBEAT;
    return in_order && reader_varint(&message.payload, &time_us) == VARINT_READ ? time_us : NO_TIME;
}

/* Whether `next` carries on from the recording that fills the end of `outer`, and not from `outer`
 * itself. Either way the bytes are well formed, so the times must decide. */
static bool follows_inner(struct framed outer, struct reader inner, struct framed next)
{
    int64_t inner_us = NO_TIME, outer_us = time_of(outer), next_us = time_of(next);
    for (struct framed message; reader_left(&inner) > 0;) {
        if (framed_take(&inner, &message) != FRAMED_WHOLE || !framed_is_known(message.type))
            return false;
        if (time_of(message) != NO_TIME)
            inner_us = time_of(message);
    }
    if (inner_us == NO_TIME)
        return framed_follows_signature(next.type);
    return outer_us != NO_TIME && inner_us <= next_us &&
           (outer_us > next_us || outer_us < inner_us);
}

/* `inner` is the end of the message, from the start that lies in it; `rest` is all after it. */
static enum seam_verdict hear_witnesses(struct framed outer, struct reader inner,
                                        struct reader rest, bool ended)
{
    for (int heard = 0; heard < WITNESSES; heard++) {
        if (reader_left(&rest) == 0)
            return ended ? SEAM_NONE : SEAM_UNLIKELY;
        enum start_kind start = start_find(rest, 0, 1).kind;
        if (heard == 0 && start == START_FOUND && start_is_within_zstd(inner.at, rest.at))
            return SEAM_FOUND;
        if (start != START_NONE)
            return start == START_FOUND || ended ? SEAM_NONE : SEAM_UNKNOWN;
        if (*rest.at == MESSAGE_SIGNATURE || !framed_is_known(*rest.at))
            return SEAM_FOUND;
        struct framed next;
        enum framed_result result = framed_take(&rest, &next);
        if (result != FRAMED_WHOLE)
            return result == FRAMED_CUT && !ended ? SEAM_UNKNOWN : SEAM_FOUND;
        if (heard == 0 && follows_inner(outer, inner, next))
            return SEAM_FOUND;
    }
    return SEAM_NONE;
}

enum seam_verdict seam_find(struct reader bytes, bool ended, size_t *offset)
{
    struct reader rest = bytes;
    struct framed message;
    enum framed_result result = framed_take(&rest, &message);
    if (result == FRAMED_CUT && !ended)
        return SEAM_UNKNOWN;
    struct start start = start_find(bytes, 1, (size_t)(rest.at - bytes.at));
    *offset = start.offset;
    if (start.kind == START_NONE || (start.kind == START_PERHAPS && ended))
        return SEAM_NONE;
    if (start.kind == START_PERHAPS)
        return result == FRAMED_WHOLE && reader_left(&rest) == 0 ? SEAM_UNLIKELY : SEAM_UNKNOWN;
    if (result != FRAMED_WHOLE)
        return SEAM_FOUND;
    return hear_witnesses(message, (struct reader){bytes.at + start.offset, rest.at}, rest, ended);
}
