#include "codec/decode/inlet.h"

#include <errno.h>
#include <string.h>

#define GZIP_FIRST_BYTE 0x1f
#define GZIP_WINDOW_BITS (16 + MAX_WBITS)
#define STEP_BYTES (256 << 10)
#define AT_BLOCK_END 128 /* in z_stream.data_type */

static size_t queue_left(const struct byte_queue *queue)
{
    return queue->bytes.size - queue->used;
}

/* Drops the used bytes once they are the greater part, so that none is moved often. */
static void queue_compact(struct byte_queue *queue)
{
    if (queue->used == 0 || queue->used < queue_left(queue))
        return;
    memmove(queue->bytes.data, queue->bytes.data + queue->used, queue_left(queue));
    queue->bytes.size -= queue->used;
    queue->used = 0;
}

static struct byte_queue *plain_queue(struct inlet *inlet)
{
    return inlet->wrapping == INLET_GZIP ? &inlet->inflated : &inlet->fed;
}

void inlet_release(struct inlet *inlet)
{
    if (inlet->wrapping == INLET_GZIP)
        inflateEnd(&inlet->gzip);
    bytes_free(&inlet->fed.bytes);
    bytes_free(&inlet->inflated.bytes);
}

int inlet_feed(struct inlet *inlet, const void *data, size_t size, struct error *err)
{
    if (inlet->wrapping == INLET_UNKNOWN && size > 0) {
        bool gzipped = *(const uint8_t *)data == GZIP_FIRST_BYTE;
        if (gzipped && inflateInit2(&inlet->gzip, GZIP_WINDOW_BITS) != Z_OK)
            return error_no_memory(err);
        inlet->wrapping = gzipped ? INLET_GZIP : INLET_PLAIN;
    }
    queue_compact(&inlet->fed);
    return bytes_append(&inlet->fed.bytes, data, size, err);
}

struct reader inlet_peek(struct inlet *inlet)
{
    const struct byte_queue *queue = plain_queue(inlet);
    if (!queue->bytes.data)
        return (struct reader){0};
    return (struct reader){queue->bytes.data + queue->used, queue->bytes.data + queue->bytes.size};
}

void inlet_skip(struct inlet *inlet, size_t size)
{
    plain_queue(inlet)->used += size;
}

int inlet_fetch(struct inlet *inlet, struct error *err)
{
    if (inlet->wrapping != INLET_GZIP || !inlet->fed.bytes.data)
        return 0;
    queue_compact(&inlet->inflated);
    struct bytes *inflated = &inlet->inflated.bytes;
    int status = bytes_reserve(inflated, STEP_BYTES, err);
    if (status < 0)
        return status;
    z_stream *gzip = &inlet->gzip;
    size_t offered = queue_left(&inlet->fed) < STEP_BYTES ? queue_left(&inlet->fed) : STEP_BYTES;
    gzip->next_in = inlet->fed.bytes.data + inlet->fed.used;
    gzip->avail_in = (uInt)offered;
    gzip->next_out = inflated->data + inflated->size;
    gzip->avail_out = STEP_BYTES;
    int result = inflate(gzip, Z_NO_FLUSH);
    size_t made = STEP_BYTES - gzip->avail_out, taken = offered - gzip->avail_in;
    inflated->size += made;
    inlet->fed.used += taken;
    if (made || taken)
        inlet->mid_block = result != Z_STREAM_END && !(gzip->data_type & AT_BLOCK_END);
    if (result == Z_STREAM_END) /* another file may have been joined on */
        inflateReset(gzip);
    if (made || taken) /* what came before a fault is good, and zlib will report it again */
        return 1;
    if (result == Z_MEM_ERROR)
        return error_no_memory(err);
    if (result == Z_DATA_ERROR)
        return error_set(err, -EBADMSG, "its gzip wrapping is damaged (%s)", gzip->msg);
    return 0;
}

bool inlet_is_drained(const struct inlet *inlet)
{
    return queue_left(&inlet->fed) == 0 && queue_left(&inlet->inflated) == 0 && !inlet->mid_block;
}
