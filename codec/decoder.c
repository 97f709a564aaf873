#include "codec/decoder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "codec/decode/body.h"
#include "codec/decode/framer.h"
#include "codec/decode/overlay.h"

struct decoder {
    struct framer framer;

    /* A message is painted on the spare picture, so that a corrupt one spoils nothing. */
    struct pixels picture, spare;
    struct tile_set changed; /* between the two, if they are of one size */
    struct overlay overlay;

    bool gives_steps;
    uint64_t signature_count;

    char reason[sizeof(struct error)];
    char text[MARK_MAX_BYTES + 1];
    int failure;
    struct error failure_text;
};

int decoder_new(struct decoder **out, struct error *err)
{
    *out = calloc(1, sizeof **out);
    return *out ? 0 : error_no_memory(err);
}

void decoder_free(struct decoder *decoder)
{
    if (!decoder)
        return;
    decompressor_release(&decoder->framer.input);
    pixels_free(&decoder->picture);
    pixels_free(&decoder->spare);
    tile_set_free(&decoder->changed);
    overlay_release(&decoder->overlay);
    free(decoder);
}

void decoder_give_steps(struct decoder *decoder)
{
    decoder->gives_steps = true;
}

int decoder_feed(struct decoder *decoder, const void *data, size_t size, struct error *err)
{
    return decoder->failure ? 0 : decompressor_feed(&decoder->framer.input, data, size, err);
}

void decoder_end(struct decoder *decoder)
{
    decoder->framer.input.ended = true;
}

/* Leaves all tiles marked as changed if the spare picture had to be replaced. */
static int size_spare(struct decoder *decoder, int width, int height, struct error *err)
{
    bool set_fits = decoder->changed.width == width && decoder->changed.height == height;
    if (set_fits && decoder->spare.width == width && decoder->spare.height == height)
        return 0;
    pixels_free(&decoder->spare);
    int status = tile_set_resize(&decoder->changed, width, height, err);
    tile_set_fill(&decoder->changed, true);
    return status < 0 ? status : pixels_allocate(&decoder->spare, width, height, err);
}

/* Brings the spare picture up to date, but for the tiles that are about to be painted. */
static void refresh_spare(struct decoder *decoder, struct byte_reader records)
{
    struct tile_set *stale = &decoder->changed;
    for (int index = 0; reader_left(&records) > 0; index++) {
        const uint8_t *record = reader_take(&records, TILE_RECORD_BYTES).at;
        index += record[0] | record[1] << 8;
        if (index >= stale->count)
            break;
        stale->marks[index] = 0;
    }
    for (int index = 0; index < stale->count; index++) {
        if (stale->marks[index])
            pixels_copy(&decoder->spare, &decoder->picture,
                        tile_rect(index, stale->width, stale->height));
    }
}

static int read_picture(struct decoder *decoder, bool key, struct byte_reader payload,
                        struct decoded *out, struct error *err)
{
    if (!key && !decoder->picture.data)
        return error_set(err, FAULT_CORRUPT, "an update comes before any key picture");
    int64_t fields[3] = {0, decoder->picture.width, decoder->picture.height};
    struct body body = {0};
    if (reader_numbers(&payload, fields, key ? 3 : 1, err) < 0 ||
        pixels_check_size(fields[1], fields[2], err) < 0 || body_read(payload, &body, err) < 0)
        return FAULT_CORRUPT;
    int width = (int)fields[1], height = (int)fields[2];
    if (key && reader_left(&body.records) / TILE_RECORD_BYTES <
                   (size_t)tiles_across(width) * (size_t)tiles_across(height))
        return error_set(err, FAULT_CORRUPT, "a key picture lacks a tile");

    int status = size_spare(decoder, width, height, err);
    if (status < 0)
        return status;
    if (!key)
        refresh_spare(decoder, body.records);
    tile_set_fill(&decoder->changed, false);
    struct pixels old = decoder->picture;
    status = body_paint(body, &decoder->spare, key ? NULL : &old, &decoder->changed, err);
    if (status == 0)
        status = overlay_show(&decoder->overlay, &decoder->spare, key, &decoder->changed, err);
    if (status < 0) {
        tile_set_fill(&decoder->changed, true); /* any of the spare picture may be spoiled */
        return status;
    }
    decoder->picture = decoder->spare;
    decoder->spare = old;
    if (decoder->framer.end == END_SEEN)
        decoder->framer.end = END_UNKNOWN;
    *out = (struct decoded){
        .kind = DECODED_PICTURE, .time_us = fields[0], .changed = &decoder->overlay.changed};
    return 0;
}

static int read_heartbeat(struct decoder *decoder, struct byte_reader payload, struct decoded *out,
                          struct error *err)
{
    int64_t time_us;
    int status = reader_numbers(&payload, &time_us, 1, err);
    if (status < 0)
        return status;
    if (reader_left(&payload) == 0)
        return reader_too_short(err);
    uint8_t state = *payload.at++;
    if (state == STREAM_ENDED || state == STREAM_STOPPING)
        decoder->framer.end = END_SEEN;
    size_t length = (size_t)min_int((int)reader_left(&payload), sizeof decoder->reason - 1);
    memcpy(decoder->reason, payload.at, length);
    decoder->reason[length] = '\0';
    *out = (struct decoded){.kind = DECODED_HEARTBEAT,
                            .time_us = time_us,
                            .state = state <= STREAM_STOPPING ? state : STREAM_OFFLINE,
                            .reason = decoder->reason};
    return 0;
}

static const char *keep_text(struct decoder *decoder, struct byte_reader payload)
{
    struct byte_reader text = reader_take_at_most(&payload, MARK_MAX_BYTES);
    memcpy(decoder->text, text.at, reader_left(&text));
    decoder->text[reader_left(&text)] = '\0';
    return decoder->text;
}

/* A faulty one is skipped, as it is by decoders that know no marks. */
static void read_mark(struct decoder *decoder, struct byte_reader payload, struct decoded *out)
{
    int64_t time_us;
    if (reader_varint(&payload, &time_us) != VARINT_READ || reader_left(&payload) > MARK_MAX_BYTES)
        return;
    *out = (struct decoded){
        .kind = DECODED_MARK, .time_us = time_us, .text = keep_text(decoder, payload)};
}

/* Likewise. The caller checks the rest of its payload. */
static void read_step_part(struct decoder *decoder, struct framed message, struct decoded *out)
{
    int64_t time_us = 0;
    bool is_picture = message.type == MESSAGE_STEP_PICTURE;
    if (!decoder->gives_steps ||
        (!is_picture && reader_varint(&message.payload, &time_us) != VARINT_READ))
        return;
    *out = (struct decoded){.kind = is_picture                     ? DECODED_STEP_PICTURE
                                    : message.type == MESSAGE_STEP ? DECODED_STEP
                                                                   : DECODED_EVENT,
                            .time_us = time_us,
                            .data = message.payload.at,
                            .size = reader_left(&message.payload),
                            .exact = &decoder->picture};
}

static void read_signature(struct decoder *decoder)
{
    decoder->signature_count++;
    decoder->overlay.waiting.size = 0;
    framer_note_join(&decoder->framer, false);
}

/* Returns 1 after a message, or 0 if no whole one is at hand. */
static int read_message(struct decoder *decoder, struct decoded *out, struct error *err)
{
    struct framed message;
    int status = framer_next(&decoder->framer, &message, err);
    if (status <= 0)
        return status;
    if (message.type == MESSAGE_KEY || message.type == MESSAGE_UPDATE)
        status = read_picture(decoder, message.type == MESSAGE_KEY, message.payload, out, err);
    else if (message.type == MESSAGE_HEARTBEAT)
        status = read_heartbeat(decoder, message.payload, out, err);
    else if (message.type == MESSAGE_MARK)
        read_mark(decoder, message.payload, out);
    else if (format_is_private(message.type))
        read_step_part(decoder, message, out);
    else if (message.type == MESSAGE_DRAFT)
        status = overlay_hold(&decoder->overlay, message.payload, err);
    else if (message.type == MESSAGE_SIGNATURE)
        read_signature(decoder);
    else if (message.type == MESSAGE_RECORDING)
        decoder->framer.end = END_AWAITED;
    else if (message.type == MESSAGE_LOSS)
        *out = (struct decoded){.kind = DECODED_LOSS, .text = keep_text(decoder, message.payload)};
    return status >= 0 || (status == FAULT_CORRUPT && framer_reject(&decoder->framer)) ? 1 : status;
}

int decoder_next(struct decoder *decoder, struct decoded *out, struct error *err)
{
    *out = (struct decoded){.kind = DECODED_NOTHING};
    const struct decompressor *input = &decoder->framer.input;
    struct error *text = &decoder->failure_text;
    while (!decoder->failure) {
        int status = read_message(decoder, out, text);
        if (status == 0)
            return input->ended ? page_reader_check(&input->page, err) : 0;
        if (out->kind != DECODED_NOTHING)
            return 0;
        if (status == FAULT_CORRUPT)
            error_set(text, status,
                      "the stream is corrupt at byte %" PRIu64 ", and unread from there: %s",
                      decoder->framer.fault_position, text->text);
        decoder->failure = min_int(status, 0);
    }
    *err = *text;
    return decoder->failure;
}

const struct pixels *decoder_picture(const struct decoder *decoder)
{
    if (decoder->overlay.covers)
        return &decoder->overlay.shown;
    return decoder->picture.data ? &decoder->picture : NULL;
}

bool decoder_mid_message(const struct decoder *decoder)
{
    return framer_is_mid_message(&decoder->framer);
}

bool decoder_is_cut(const struct decoder *decoder)
{
    const struct framer *framer = &decoder->framer;
    return framer_is_mid_message(framer) || framer->end == END_AWAITED ||
           (framer->end == END_UNKNOWN && page_reader_is_cut(&framer->input.page));
}

uint64_t decoder_signature_count(const struct decoder *decoder)
{
    return decoder->signature_count;
}

uint64_t decoder_cut_joins(const struct decoder *decoder)
{
    return decoder->framer.cut_joins;
}
