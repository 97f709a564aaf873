#include "codec/decode/framer.h"

enum join_verdict {
    JOIN_UNKNOWN, /* until more bytes come */
    JOIN_NONE,
    JOIN_UNLIKELY, /* more bytes may yet show one, but those at hand end as a live stream rests */
    JOIN_FOUND,
};

/* So many messages of known types do not follow each other by chance. */
#define CONFIRMING_MESSAGES 3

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
static bool follows_inner(struct framed outer, struct byte_reader inner, struct framed next)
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
static enum join_verdict check_following(struct framed outer, struct byte_reader inner,
                                         struct byte_reader rest, bool ended)
{
    for (int checked = 0; checked < CONFIRMING_MESSAGES; checked++) {
        if (reader_left(&rest) == 0)
            return ended ? JOIN_NONE : JOIN_UNLIKELY;
        enum start_kind start = start_find(rest, 0, 1).kind;
        if (checked == 0 && start == START_FOUND && start_is_within_zstd(inner.at, rest.at))
            return JOIN_FOUND;
        if (start != START_NONE)
            return start == START_FOUND || ended ? JOIN_NONE : JOIN_UNKNOWN;
        if (*rest.at == MESSAGE_SIGNATURE || !framed_is_known(*rest.at))
            return JOIN_FOUND;
        struct framed next;
        enum framed_result result = framed_take(&rest, &next);
        if (result != FRAMED_WHOLE)
            return result == FRAMED_CUT && !ended ? JOIN_UNKNOWN : JOIN_FOUND;
        if (checked == 0 && follows_inner(outer, inner, next))
            return JOIN_FOUND;
    }
    return JOIN_NONE;
}

/* Tells a whole message at the front of `bytes` from one that was cut and has another recording
 * joined to it, which then starts at *offset. Pixels can spell anything, so a start within a
 * message is not enough: docs/format.md has the rule. `ended` says that no more bytes follow. */
static enum join_verdict find_join(struct byte_reader bytes, bool ended, size_t *offset)
{
    struct byte_reader rest = bytes;
    struct framed message;
    enum framed_result result = framed_take(&rest, &message);
    if (result == FRAMED_CUT && !ended)
        return JOIN_UNKNOWN;
    struct start start = start_find(bytes, 1, (size_t)(rest.at - bytes.at));
    *offset = start.offset;
    if (start.kind == START_NONE || (start.kind == START_PERHAPS && ended))
        return JOIN_NONE;
    if (start.kind == START_PERHAPS)
        return result == FRAMED_WHOLE && reader_left(&rest) == 0 ? JOIN_UNLIKELY : JOIN_UNKNOWN;
    if (result != FRAMED_WHOLE)
        return JOIN_FOUND;
    return check_following(message, (struct byte_reader){bytes.at + start.offset, rest.at}, rest,
                           ended);
}

enum step {
    STEP_STARVED,
    STEP_GAVE,
    STEP_AGAIN,
};

static struct byte_reader ungiven(const struct framer *framer)
{
    struct byte_reader bytes = decompressor_peek(&framer->input);
    return bytes.at ? (struct byte_reader){bytes.at + framer->given_bytes, bytes.end} : bytes;
}

static void drop(struct framer *framer, size_t size)
{
    decompressor_skip(&framer->input, size);
    framer->position += size;
    framer->given_bytes -= size < framer->given_bytes ? size : framer->given_bytes;
    framer->sure_bytes = 0;
}

void framer_note_join(struct framer *framer, bool is_cut)
{
    framer->cut_joins += is_cut || framer->end == END_AWAITED;
    framer->end = END_UNKNOWN;
}

static enum step rejoin(struct framer *framer, size_t offset)
{
    drop(framer, offset);
    framer->given_bytes = 0;
    framer_note_join(framer, true);
    return STEP_AGAIN;
}

static int refuse_signature(struct byte_reader bytes, struct error *err)
{
    struct message signature = message_signature();
    size_t version_at = signature.size - 1;
    if (start_match(bytes, (const uint8_t *)"PK", 2) == START_FOUND) /* as CI servers give it */
        return error_set(err, FAULT_CORRUPT, "it is a zip archive: unzip it first");
    if (start_match(bytes, signature.data, version_at) != START_FOUND)
        return error_set(err, FAULT_CORRUPT, "it lacks the signature of a tilecast stream");
    return error_set(err, FAULT_CORRUPT,
                     "its format is version %d, and this release reads up to %d",
                     bytes.at[version_at], FORMAT_VERSION);
}

/* Later releases keep to capital letters for their types. */
static void note_type(struct framer *framer, uint8_t type)
{
    if (framed_is_known(type))
        framer->stray_position = 0;
    else if (!framer->stray_position && (type < 'A' || type > 'Z'))
        framer->stray_position = framer->fault_position;
}

static int give(struct framer *framer, struct framed *out, struct error *err)
{
    struct byte_reader bytes = ungiven(framer), rest = bytes;
    if (reader_left(&bytes) == 0)
        return STEP_STARVED;
    framer->fault_position = framer->position + framer->given_bytes;
    enum framed_result result = framed_take(&rest, out);
    if (result == FRAMED_BAD_SIGNATURE)
        return refuse_signature(bytes, err);
    if (result == FRAMED_TOO_LONG)
        return error_set(err, FAULT_CORRUPT, "a message is longer than the limit of 2^30 bytes");
    note_type(framer, out->type);
    if (result == FRAMED_CUT)
        return STEP_STARVED;
    framer->given_bytes += (size_t)(rest.at - bytes.at);
    return STEP_GAVE;
}

/* The first message at hand holds no join. It may have been given already. */
static int settle(struct framer *framer, struct framed *out, struct error *err)
{
    if (framer->given_bytes == 0) {
        int step = give(framer, out, err);
        framer->sure_bytes = framer->given_bytes;
        return step;
    }
    struct byte_reader bytes = decompressor_peek(&framer->input), rest = bytes;
    framed_take(&rest, out);
    drop(framer, (size_t)(rest.at - bytes.at));
    return STEP_AGAIN;
}

static int start_wrapping(struct framer *framer, enum wrapping wrapping, struct error *err)
{
    framer->fault_position = framer->position;
    if (framer->input.wrapping)
        return error_set(err, FAULT_CORRUPT, "it is %s twice",
                         wrapping == WRAPPING_GZIP && framer->input.wrapping == wrapping
                             ? "gzipped"
                             : "compressed");
    int status = decompressor_start_wrapping(&framer->input, wrapping, err);
    return status < 0 ? status : STEP_AGAIN;
}

/* Deals with the first message at hand. */
static int step(struct framer *framer, struct framed *out, struct error *err)
{
    struct byte_reader bytes = decompressor_peek(&framer->input);
    enum wrapping wrapping;
    enum start_kind magic = start_match_magic(bytes, &wrapping);
    if (magic != START_NONE)
        return magic == START_FOUND ? start_wrapping(framer, wrapping, err) : STEP_STARVED;
    if (framer->position == 0 && *bytes.at != MESSAGE_SIGNATURE)
        return refuse_signature(bytes, err);

    size_t offset;
    enum join_verdict join = find_join(bytes, framer->input.limit != INPUT_OPEN, &offset);
    if (join == JOIN_NONE)
        return settle(framer, out, err);
    if (join == JOIN_FOUND)
        return rejoin(framer, offset);
    int status = decompressor_fetch(&framer->input, err);
    if (status != 0)
        return status < 0 ? status : STEP_AGAIN;
    return join == JOIN_UNLIKELY ? give(framer, out, err) : STEP_STARVED;
}

/* Bytes that are no messages at all must not pass for a recording that was cut. */
static int check_tail(struct framer *framer, struct error *err)
{
    struct byte_reader bytes = decompressor_peek(&framer->input);
    uint64_t stray_bytes = framer->position + reader_left(&bytes) - framer->stray_position;
    if (!framer->stray_position || reader_left(&bytes) == 0 ||
        stray_bytes < message_signature().size)
        return 0;
    framer->fault_position = framer->stray_position;
    return error_set(err, FAULT_CORRUPT, "what follows is neither a message nor another recording");
}

/* No whole message is at hand. */
static int refill(struct framer *framer, struct error *err)
{
    struct decompressor *input = &framer->input;
    if (input->limit == INPUT_END)
        return check_tail(framer, err);
    if (input->limit == INPUT_DAMAGED) {
        framer->fault_position = framer->position;
        return decompressor_damage(input, err);
    }
    if (input->limit == INPUT_OPEN) {
        int status = decompressor_fetch(input, err);
        return status > 0 ? STEP_AGAIN : status;
    }
    struct byte_reader bytes = decompressor_peek(input);
    if (reader_left(&bytes) > 0 || decompressor_broke_off(input))
        framer_note_join(framer, true);
    framer->position += reader_left(&bytes);
    decompressor_cross_join(input);
    return STEP_AGAIN;
}

int framer_next(struct framer *framer, struct framed *out, struct error *err)
{
    drop(framer, framer->sure_bytes);
    int status;
    do {
        status = step(framer, out, err);
        if (status == STEP_STARVED)
            status = refill(framer, err);
    } while (status == STEP_AGAIN);
    return status;
}

bool framer_reject(struct framer *framer)
{
    struct start start = start_find(decompressor_peek(&framer->input), 1, framer->given_bytes);
    if (start.kind == START_FOUND)
        rejoin(framer, start.offset);
    return start.kind == START_FOUND;
}

bool framer_is_mid_message(const struct framer *framer)
{
    struct byte_reader bytes = ungiven(framer);
    return reader_left(&bytes) > 0 || decompressor_is_mid_block(&framer->input);
}
