#include "codec/decode/framer.h"

#include "codec/decode/seam.h"

enum step {
    STEP_STARVED,
    STEP_GAVE,
    STEP_AGAIN,
};

static struct reader ungiven(const struct framer *framer)
{
    struct reader bytes = inlet_peek(&framer->inlet);
    return bytes.at ? (struct reader){bytes.at + framer->given_bytes, bytes.end} : bytes;
}

static void drop(struct framer *framer, size_t size)
{
    inlet_skip(&framer->inlet, size);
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

static int refuse_signature(struct reader bytes, struct error *err)
{
    struct message signature = message_signature();
    size_t version_at = signature.size - 1;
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
    struct reader bytes = ungiven(framer), rest = bytes;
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
    struct reader bytes = inlet_peek(&framer->inlet), rest = bytes;
    framed_take(&rest, out);
    drop(framer, (size_t)(rest.at - bytes.at));
    return STEP_AGAIN;
}

static int start_wrapping(struct framer *framer, enum wrapping wrapping, struct error *err)
{
    framer->fault_position = framer->position;
    if (framer->inlet.wrapping)
        return error_set(err, FAULT_CORRUPT, "it is %s twice",
                         wrapping == WRAPPING_GZIP && framer->inlet.wrapping == wrapping
                             ? "gzipped"
                             : "compressed");
    int status = inlet_start_wrapping(&framer->inlet, wrapping, err);
    return status < 0 ? status : STEP_AGAIN;
}

/* Deals with the first message at hand. */
static int step(struct framer *framer, struct framed *out, struct error *err)
{
    struct reader bytes = inlet_peek(&framer->inlet);
    enum wrapping wrapping;
    enum start_kind magic = start_match_magic(bytes, &wrapping);
    if (magic != START_NONE)
        return magic == START_FOUND ? start_wrapping(framer, wrapping, err) : STEP_STARVED;
    if (framer->position == 0 && *bytes.at != MESSAGE_SIGNATURE)
        return refuse_signature(bytes, err);

    size_t offset;
    enum seam_verdict seam = seam_find(bytes, framer->inlet.limit != INLET_OPEN, &offset);
    if (seam == SEAM_NONE)
        return settle(framer, out, err);
    if (seam == SEAM_FOUND)
        return rejoin(framer, offset);
    int status = inlet_fetch(&framer->inlet, err);
    if (status != 0)
        return status < 0 ? status : STEP_AGAIN;
    return seam == SEAM_UNLIKELY ? give(framer, out, err) : STEP_STARVED;
}

/* Bytes that are no messages at all must not pass for a recording that was cut. */
static int check_tail(struct framer *framer, struct error *err)
{
    struct reader bytes = inlet_peek(&framer->inlet);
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
    struct inlet *inlet = &framer->inlet;
    if (inlet->limit == INLET_END)
        return check_tail(framer, err);
    if (inlet->limit == INLET_DAMAGED) {
        framer->fault_position = framer->position;
        return inlet_damage(inlet, err);
    }
    if (inlet->limit == INLET_OPEN) {
        int status = inlet_fetch(inlet, err);
        return status > 0 ? STEP_AGAIN : status;
    }
    struct reader bytes = inlet_peek(inlet);
    if (reader_left(&bytes) > 0 || inlet_broke_off(inlet))
        framer_note_join(framer, true);
    framer->position += reader_left(&bytes);
    inlet_cross_join(inlet);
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
    struct start start = start_find(inlet_peek(&framer->inlet), 1, framer->given_bytes);
    if (start.kind == START_FOUND)
        rejoin(framer, start.offset);
    return start.kind == START_FOUND;
}

bool framer_is_mid_message(const struct framer *framer)
{
    struct reader bytes = ungiven(framer);
    return reader_left(&bytes) > 0 || inlet_is_mid_block(&framer->inlet);
}
