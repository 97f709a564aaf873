#include "server/fanout/clip.h"

#include <stdio.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "base/clock.h"
#include "codec/decoder.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct clip {
    struct reply_body body;
    struct packet_list packets;
    size_t next; /* those before it are released */
    struct clip_span span;
    struct packet_reader reader;

    /* For a client that does not take gzip. */
    bool inflates;
    z_stream inflater;
    uint8_t gzipped[16 << 10];
};

/* Decodes the packets before the start. */
struct preroll {
    struct decoder *decoder;
    enum stream_state state; /* by the last heartbeat since the last picture */
    struct error reason;
    int64_t outage_date_us;
};

static int decode_preroll(struct preroll *preroll, const struct packet *packet, struct error *err)
{
    int status = decoder_feed(preroll->decoder, packet_data(packet, ENCODING_GZIP),
                              packet->sizes[ENCODING_GZIP], err);
    if (packet->outage_date_us)
        preroll->outage_date_us = packet->outage_date_us;
    for (struct decoded decoded; status >= 0;) {
        status = decoder_next(preroll->decoder, &decoded, err);
        if (status < 0 || decoded.kind == DECODED_NOTHING)
            break;
        if (decoded.kind == DECODED_PICTURE)
            preroll->state = STREAM_ONLINE;
        if (decoded.kind == DECODED_HEARTBEAT) {
            preroll->state = decoded.state;
            error_describe(&preroll->reason, "%s", decoded.reason);
        }
    }
    return status;
}

/* It uses an engine of its own, since the loop's belongs to another thread. */
static int code_key(struct packer *packer, const struct pixels *picture, int64_t time_us,
                    struct packet **out, struct error *err)
{
    struct engine *engine;
    int status = engine_open_cpu(&engine, CPU_BEST, 1, err);
    if (status < 0)
        return status;
    const struct engine_ops *ops = engine->ops;
    struct coder *coder = NULL;
    struct coded_tiles tiles;
    status = ops->coder_new(engine, &coder, picture->width, picture->height, 1, err);
    if (status >= 0)
        status =
            ops->coder_submit(coder, &(struct coder_input){.pixels = *picture, .key = true}, err);
    if (status >= 0)
        status = ops->coder_collect(coder, &tiles, err);
    if (status >= 0) {
        struct message key = message_key(&tiles, time_us, picture->width, picture->height);
        *out = packet_of_message(packer, key, ENCODING_BIT(ENCODING_GZIP), time_us, err);
        status = *out ? 0 : FAULT_NO_MEMORY;
    }
    ops->coder_free(coder);
    ops->close(engine);
    return status;
}

/* Takes the packet, which is NULL if memory ran out. */
static int append(struct packet_list *list, struct packet *packet, struct error *err)
{
    bool added = packet && packet_list_add(list, packet);
    packet_unref(&packet);
    return added ? 0 : error_no_memory(err);
}

static bool is_preroll(const struct clip *clip, const struct packet *packet)
{
    return packet->time_us < clip->span.start_us ||
           (packet->time_us == clip->span.start_us && !packet->is_mark);
}

/* By the wall clock as it was set then, like the times in the packets around it. */
static int64_t date_at(const struct clip *clip, int64_t time_us)
{
    size_t i = clip->packets.count - 1;
    while (i > 0 && clip->packets.items[i]->time_us > time_us)
        i--;
    return time_us + clip->packets.items[i]->date_offset_us;
}

static struct packet *describe_missing(const struct clip_span *span)
{
    char text[MARK_MAX_BYTES];
    double missing_s = (double)span->missing_us / US_PER_S;
    snprintf(text, sizeof text, "the first %.*f s of this clip are missing: %s",
             missing_s < 1 ? 3 : 1, missing_s, span->why_missing);
    return packet_of_loss(text);
}

static struct packet *describe_outage(struct packer *packer, const struct preroll *preroll,
                                      int64_t date_us, struct error *err)
{
    struct bytes written = {0};
    int status = message_heartbeat(&written, date_us, preroll->state, preroll->reason.text, err);
    if (status >= 0 && preroll->outage_date_us)
        status = message_annotation(&written, MESSAGE_OUTAGE, preroll->outage_date_us, "", 0, err);
    return packet_of_written(packer, status, &written, date_us, err);
}

/* Writes the signature, the picture and state at the start, and what is missing before that. */
static int write_opening(const struct clip *clip, struct packer *packer, struct preroll *preroll,
                         struct packet_list *cut, struct error *err)
{
    struct packet *signature = packet_of_opening(packer, true, err);
    int status = append(cut, signature, err);
    if (status >= 0)
        status = decoder_feed(preroll->decoder, gzip_header, GZIP_HEADER_BYTES, err);
    if (status >= 0)
        status = decode_preroll(preroll, signature, err);
    for (size_t i = 0; status >= 0 && i < clip->packets.count; i++) {
        if (is_preroll(clip, clip->packets.items[i]))
            status = decode_preroll(preroll, clip->packets.items[i], err);
    }
    struct packet *key = NULL;
    int64_t date_us = date_at(clip, clip->span.start_us);
    if (status >= 0)
        status = code_key(packer, decoder_picture(preroll->decoder), date_us, &key, err);
    if (status >= 0)
        status = append(cut, key, err);
    if (status >= 0 && clip->span.missing_us > 0)
        status = append(cut, describe_missing(&clip->span), err);
    if (status < 0 || preroll->state == STREAM_ONLINE)
        return status;
    return append(cut, describe_outage(packer, preroll, date_us, err), err);
}

int clip_cut(struct clip *clip, struct account *account, struct error *err)
{
    struct packer packer = {.account = account};
    struct packet_list cut = {0};
    struct preroll preroll = {0};
    int status = decoder_new(&preroll.decoder, err);
    if (status >= 0) {
        status = write_opening(clip, &packer, &preroll, &cut, err);
        decoder_free(preroll.decoder);
    }
    for (size_t i = 0; status >= 0 && i < clip->packets.count; i++) {
        if (!is_preroll(clip, clip->packets.items[i]))
            status = append(&cut, packet_ref(clip->packets.items[i]), err);
    }
    /* Its time says how long the last picture stood. */
    int64_t end_us = date_at(clip, clip->span.end_us);
    if (status >= 0)
        status = append(&cut, packet_of_heartbeat(&packer, end_us, STREAM_ENDED, NULL, err), err);
    packet_list_free(&clip->packets);
    clip->packets = cut;
    packer_release(&packer);
    return status;
}

static size_t read_gzipped(struct clip *clip, uint8_t *buffer, size_t capacity)
{
    for (size_t filled = 0;;) {
        filled += packet_reader_read(&clip->reader, buffer + filled, capacity - filled);
        if (filled == capacity || clip->reader.finished)
            return filled;
        if (clip->next == clip->packets.count) {
            packet_reader_finish(&clip->reader);
            continue;
        }
        struct packet **next = &clip->packets.items[clip->next++];
        packet_reader_load(&clip->reader, *next);
        *next = NULL;
    }
}

static size_t read_inflated(struct clip *clip, uint8_t *buffer, size_t capacity)
{
    z_stream *inflater = &clip->inflater;
    inflater->next_out = buffer;
    inflater->avail_out = (uInt)capacity;
    for (int status = Z_OK; status == Z_OK && inflater->avail_out > 0;) {
        if (inflater->avail_in == 0) {
            inflater->next_in = clip->gzipped;
            inflater->avail_in = (uInt)read_gzipped(clip, clip->gzipped, sizeof clip->gzipped);
        }
        status = inflate(inflater, Z_NO_FLUSH);
    }
    return capacity - inflater->avail_out;
}

static ssize_t clip_read(struct reply_body *body, uint8_t *buffer, size_t capacity)
{
    struct clip *clip = (struct clip *)body;
    size_t size = clip->inflates ? read_inflated(clip, buffer, capacity)
                                 : read_gzipped(clip, buffer, capacity);
    return size ? (ssize_t)size : -1;
}

static void clip_close(struct reply_body *body)
{
    struct clip *clip = (struct clip *)body;
    if (clip->inflates)
        inflateEnd(&clip->inflater);
    packet_unref(&clip->reader.packet);
    packet_list_free(&clip->packets);
    free(clip);
}

struct clip *clip_new(struct packet_list *packets, struct clip_span span, bool gzip)
{
    struct clip *clip = calloc(1, sizeof *clip);
    if (!clip || (!gzip && inflateInit2(&clip->inflater, GZIP_WINDOW_BITS) != Z_OK)) {
        free(clip);
        return NULL;
    }
    clip->body = (struct reply_body){clip_read, clip_close};
    clip->packets = *packets;
    *packets = (struct packet_list){0};
    clip->span = span;
    clip->inflates = !gzip;
    packet_reader_start(&clip->reader, ENCODING_GZIP);
    return clip;
}

int64_t clip_missing_us(const struct clip *clip)
{
    return clip->span.missing_us;
}

struct reply_body *clip_body(struct clip *clip)
{
    return &clip->body;
}
