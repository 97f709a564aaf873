#include "server/fanout/clip.h"

#include <errno.h>
#include <stdlib.h>

#define ZLIB_CONST
#include <zlib.h>

#include "codec/decoder.h"
#include "server/fanout/packet_reader.h"

#define GZIP_WINDOW_BITS (16 + MAX_WBITS)

struct clip {
    struct outlet outlet;
    struct packet_list packets;
    size_t next; /* those before it are let go */
    int64_t start_us, end_us;
    struct packet *signature;
    struct packet_reader reader;

    /* For a client that does not take gzip. */
    bool inflates;
    z_stream inflater;
    uint8_t gzipped[16 << 10];
};

static int decode(struct decoder *decoder, const struct packet *packet, struct error *err)
{
    int status =
        decoder_feed(decoder, packet_data(packet, FORM_GZIP), packet->sizes[FORM_GZIP], err);
    struct decoded decoded = {.kind = DECODED_PICTURE};
    while (status >= 0 && decoded.kind != DECODED_NOTHING)
        status = decoder_next(decoder, &decoded, err);
    return status;
}

/* It uses an engine of its own, since the loop's belongs to another thread. */
static int code_key(struct packer *packer, const struct pixels *picture, int64_t time_us,
                    struct packet **out, struct error *err)
{
    struct engine *engine;
    int status = engine_open_cpu(&engine, true, 1, err);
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
        *out = packet_of_message(packer, key, FORM_BIT(FORM_GZIP), time_us, err);
        status = *out ? 0 : -ENOMEM;
    }
    ops->coder_free(coder);
    ops->close(engine);
    return status;
}

static int fold_start(struct clip *clip, struct packer *packer, struct decoder *decoder,
                      struct error *err)
{
    struct packet **items = clip->packets.items;
    int status = decoder_feed(decoder, gzip_header, GZIP_HEADER_BYTES, err);
    if (status >= 0)
        status = decode(decoder, clip->signature, err);
    size_t folded = 0;
    while (status >= 0 && folded < clip->packets.count &&
           items[folded]->time_us <= clip->start_us) {
        status = decode(decoder, items[folded], err);
        packet_unref(&items[folded++]);
    }
    if (status < 0)
        return status;
    clip->next = folded - 1;
    return code_key(packer, decoder_picture(decoder), clip->start_us, &items[clip->next], err);
}

int clip_cut(struct clip *clip, struct account *account, struct error *err)
{
    struct packer packer = {.account = account};
    struct decoder *decoder = NULL;
    clip->signature = packet_of_message(&packer, message_signature(), FORM_BIT(FORM_GZIP), 0, err);
    /* Its time says how long the last picture stood. */
    struct packet *end = packet_of_heartbeat(&packer, clip->end_us, STREAM_ENDED, NULL, err);
    int status = clip->signature && end ? decoder_new(&decoder, err) : -ENOMEM;
    if (status >= 0) {
        status = fold_start(clip, &packer, decoder, err);
        decoder_free(decoder);
    }
    if (status >= 0 && !packet_list_add(&clip->packets, end))
        status = error_no_memory(err);
    packet_unref(&end);
    packer_release(&packer);
    return status;
}

static size_t read_gzipped(struct clip *clip, uint8_t *buffer, size_t capacity)
{
    for (size_t filled = 0;;) {
        filled += packet_reader_read(&clip->reader, buffer + filled, capacity - filled);
        if (filled == capacity || clip->reader.finished)
            return filled;
        if (!clip->signature && clip->next == clip->packets.count) {
            packet_reader_finish(&clip->reader);
            continue;
        }
        struct packet **next =
            clip->signature ? &clip->signature : &clip->packets.items[clip->next++];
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

static ssize_t clip_read(struct outlet *outlet, uint8_t *buffer, size_t capacity)
{
    struct clip *clip = (struct clip *)outlet;
    size_t size = clip->inflates ? read_inflated(clip, buffer, capacity)
                                 : read_gzipped(clip, buffer, capacity);
    return size ? (ssize_t)size : -1;
}

static void clip_close(struct outlet *outlet)
{
    struct clip *clip = (struct clip *)outlet;
    if (clip->inflates)
        inflateEnd(&clip->inflater);
    packet_reader_release(&clip->reader);
    packet_unref(&clip->signature);
    packet_list_free(&clip->packets);
    free(clip);
}

struct clip *clip_new(struct packet_list *packets, int64_t start_us, int64_t end_us, bool gzip)
{
    struct clip *clip = calloc(1, sizeof *clip);
    if (!clip || (!gzip && inflateInit2(&clip->inflater, GZIP_WINDOW_BITS) != Z_OK)) {
        free(clip);
        return NULL;
    }
    clip->outlet = (struct outlet){clip_read, clip_close};
    clip->packets = *packets;
    *packets = (struct packet_list){0};
    clip->start_us = start_us;
    clip->end_us = end_us;
    clip->inflates = !gzip;
    packet_reader_start(&clip->reader, FORM_GZIP);
    return clip;
}

struct outlet *clip_outlet(struct clip *clip)
{
    return &clip->outlet;
}
