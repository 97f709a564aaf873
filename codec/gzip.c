#include "codec/gzip.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* A keystroke's message is mostly overhead to ISA-L. zlib searches harder and picks the cheapest
 * kind of block, in a few microseconds at this size. */
#define SMALL_WINDOW_BITS 12
#define SMALL_MESSAGE_BYTES 2048
#define SMALL_LEVEL 6
#define SMALL_MEMORY_LEVEL 5

/* Behind more than this, little of a file's window would be left. */
#define REMEMBERED_MAX_BYTES 16384

/* Below this, a second Huffman table costs more than it saves. */
#define OWN_BLOCK_BYTES 512

const uint8_t gzip_header[GZIP_HEADER_BYTES] = {0x1f, 0x8b, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 0xff};

struct gzipper {
    bool keeps_window; /* `small` has seen what came before */
    z_stream small;
    struct isal_zstream large;
    uint8_t level_memory[ISAL_DEF_LVL1_DEFAULT];
};

static int make(struct gzipper **out, bool keeps_window, struct error *err)
{
    int window_bits = keeps_window ? MAX_WBITS : SMALL_WINDOW_BITS;
    struct gzipper *gzipper = calloc(1, sizeof *gzipper);
    if (!gzipper || deflateInit2(&gzipper->small, SMALL_LEVEL, Z_DEFLATED, -window_bits,
                                 SMALL_MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK) {
        free(gzipper);
        return error_no_memory(err);
    }
    gzipper->keeps_window = keeps_window;
    *out = gzipper;
    return 0;
}

int gzipper_new(struct gzipper **out, struct error *err)
{
    return make(out, false, err);
}

int gzipper_new_for_file(struct gzipper **out, struct error *err)
{
    return make(out, true, err);
}

void gzipper_free(struct gzipper *gzipper)
{
    if (gzipper)
        deflateEnd(&gzipper->small);
    free(gzipper);
}

static size_t deflated_max_bytes(size_t size)
{
    return size + size / 64 + 1024;
}

static bool deflate_small(z_stream *stream, const uint8_t *data, size_t size, struct bytes *out)
{
    stream->total_out = 0;
    stream->next_in = (uint8_t *)data;
    stream->avail_in = (uInt)size;
    stream->next_out = out->data + out->size;
    stream->avail_out = (uInt)deflated_max_bytes(size);
    int result = deflate(stream, Z_SYNC_FLUSH);
    out->size += stream->total_out;
    return result == Z_OK;
}

static bool deflate_large(struct gzipper *gzipper, const uint8_t *data, size_t size,
                          struct bytes *out)
{
    struct isal_zstream *stream = &gzipper->large;
    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = gzipper->level_memory;
    stream->level_buf_size = sizeof gzipper->level_memory;
    stream->flush = FULL_FLUSH;
    stream->next_in = (uint8_t *)data;
    stream->avail_in = (uint32_t)size;
    stream->next_out = out->data + out->size;
    stream->avail_out = (uint32_t)deflated_max_bytes(size);
    int result = isal_deflate_stateless(stream);
    out->size += stream->total_out;
    return result == COMP_OK;
}

static int deflate_part(struct gzipper *gzipper, const uint8_t *data, size_t size,
                        struct bytes *out, struct error *err)
{
    int status = bytes_reserve(out, deflated_max_bytes(size), err);
    if (status < 0 || size == 0)
        return status;
    bool done = size <= SMALL_MESSAGE_BYTES ? deflate_small(&gzipper->small, data, size, out)
                                            : deflate_large(gzipper, data, size, out);
    /* zlib must know of ISA-L's bytes, or it would refer across them. */
    if (!gzipper->keeps_window || size > REMEMBERED_MAX_BYTES)
        deflateReset(&gzipper->small);
    else if (size > SMALL_MESSAGE_BYTES)
        done = done && deflateSetDictionary(&gzipper->small, data, (uInt)size) == Z_OK;
    return done ? 0 : error_set(err, FAULT_FAILED, "deflate failed on %zu bytes", size);
}

int gzip_message(struct gzipper *gzipper, struct message message, struct bytes *out,
                 struct error *err)
{
    size_t front_bytes = message.size - message.literals_bytes;
    if (front_bytes < OWN_BLOCK_BYTES || message.literals_bytes < OWN_BLOCK_BYTES)
        front_bytes = message.size;
    int status = deflate_part(gzipper, message.data, front_bytes, out, err);
    if (status < 0)
        return status;
    return deflate_part(gzipper, message.data + front_bytes, message.size - front_bytes, out, err);
}

struct gzip_sum gzip_sum_of(struct message message)
{
    return (struct gzip_sum){crc32_gzip_refl(0, message.data, message.size), message.size};
}

struct gzip_sum gzip_sum_join(struct gzip_sum first, struct gzip_sum second)
{
    return (struct gzip_sum){(uint32_t)crc32_combine(first.crc, second.crc, (z_off_t)second.size),
                             first.size + second.size};
}

void gzip_trailer(struct gzip_sum sum, uint8_t out[GZIP_TRAILER_BYTES])
{
    out[0] = 3; /* an empty, final block */
    out[1] = 0;
    for (int i = 0; i < 4; i++) {
        out[2 + i] = (uint8_t)(sum.crc >> 8 * i);
        out[6 + i] = (uint8_t)(sum.size >> 8 * i);
    }
}

void gzip_store(struct message message, uint8_t *out)
{
    uint8_t low = (uint8_t)message.size, high = (uint8_t)(message.size >> 8);
    const uint8_t head[GZIP_STORED_BYTES] = {0, low, high, (uint8_t)~low, (uint8_t)~high};
    memcpy(mempcpy(out, head, sizeof head), message.data, message.size);
}
