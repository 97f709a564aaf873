#include "codec/decode/inlet.h"

#include <string.h>

#define STEP_BYTES (256 << 10)
#define AT_BLOCK_END 128 /* in z_stream.data_type */

/* Bytes that are no deflate data show it well within this many. */
#define TRIAL_BYTES 1024

enum ownership {
    OWNER_UNKNOWN, /* until more bytes come */
    OWNER_THIS_PART,
    OWNER_NEXT_PART,
};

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

static struct reader queue_peek(const struct byte_queue *queue)
{
    if (!queue->bytes.data)
        return (struct reader){0};
    return (struct reader){queue->bytes.data + queue->used, queue->bytes.data + queue->bytes.size};
}

static void end_wrapping(struct inlet *inlet)
{
    if (inlet->wrapping == WRAPPING_GZIP)
        inflateEnd(&inlet->gzip);
    unzstd_release(&inlet->zstd);
    inlet->wrapping = WRAPPING_NONE;
}

void inlet_release(struct inlet *inlet)
{
    end_wrapping(inlet);
    bytes_free(&inlet->fed.bytes);
    bytes_free(&inlet->inflated.bytes);
}

int inlet_feed(struct inlet *inlet, const void *data, size_t size, struct error *err)
{
    queue_compact(&inlet->fed);
    struct bytes *fed = &inlet->fed.bytes;
    size_t before = fed->size;
    int status = bytes_append(fed, data, size, err);
    if (fed->size > before)
        fed->size = before + page_reader_convert(&inlet->page, fed->data + before, size);
    return status;
}

struct reader inlet_peek(const struct inlet *inlet)
{
    return queue_peek(inlet->wrapping ? &inlet->inflated : &inlet->fed);
}

void inlet_skip(struct inlet *inlet, size_t size)
{
    (inlet->wrapping ? &inlet->inflated : &inlet->fed)->used += size;
}

/* Returns whether it got any further. */
static int inflate_own_bytes(struct inlet *inlet, struct error *err)
{
    queue_compact(&inlet->inflated);
    struct bytes *inflated = &inlet->inflated.bytes;
    int status = bytes_reserve(inflated, STEP_BYTES, err);
    if (status < 0)
        return status;
    z_stream *gzip = &inlet->gzip;
    gzip->next_in = inlet->fed.bytes.data + inlet->fed.used;
    gzip->avail_in = (uInt)inlet->own_bytes;
    gzip->next_out = inflated->data + inflated->size;
    gzip->avail_out = STEP_BYTES;
    int result = inflate(gzip, Z_NO_FLUSH);
    size_t made = STEP_BYTES - gzip->avail_out, taken = inlet->own_bytes - gzip->avail_in;
    inflated->size += made;
    inlet->fed.used += taken;
    inlet->own_bytes -= taken;
    if (made || taken)
        inlet->mid_block = result != Z_STREAM_END && !(gzip->data_type & AT_BLOCK_END);
    if (result == Z_STREAM_END) /* the same stream may go on in another member */
        inflateReset(gzip);
    if (result == Z_DATA_ERROR)
        inlet->limit = INLET_DAMAGED;
    if (result == Z_MEM_ERROR)
        return error_no_memory(err);
    return made || taken || result == Z_DATA_ERROR;
}

/* What is still to come of a stored block, which holds plain bytes as they are; else 0. */
static size_t stored_bytes_left(struct inlet *inlet)
{
    long mark = inflateMark(&inlet->gzip);
    return mark < 0 ? (size_t)mark & 0xffff : 0;
}

/* A start within a stored block is data if the gzip reads on well after that block. */
static enum ownership try_stored_block(struct inlet *inlet, size_t stored_bytes)
{
    struct reader fed = queue_peek(&inlet->fed);
    if (reader_left(&fed) < stored_bytes)
        return inlet->ended ? OWNER_NEXT_PART : OWNER_UNKNOWN;
    size_t size = start_find(fed, stored_bytes, stored_bytes + TRIAL_BYTES).offset;
    size_t earlier =
        start_find(fed, size > ZSTD_HEADS_BYTES ? size - ZSTD_HEADS_BYTES : 0, size).offset;
    if (size < reader_left(&fed) && earlier < size &&
        start_is_within_zstd(fed.at + earlier, fed.at + size))
        return OWNER_NEXT_PART;
    z_stream trial;
    if (inflateCopy(&trial, &inlet->gzip) != Z_OK)
        return OWNER_THIS_PART;
    trial.next_in = (uint8_t *)fed.at;
    trial.avail_in = (uInt)size;
    int result;
    do {
        uint8_t unwanted[1 << 14];
        trial.next_out = unwanted;
        trial.avail_out = sizeof unwanted;
        result = inflate(&trial, Z_NO_FLUSH);
    } while (result == Z_OK && trial.avail_in > 0);
    bool at_rest = result == Z_STREAM_END || trial.data_type & AT_BLOCK_END;
    inflateEnd(&trial);
    if (result == Z_DATA_ERROR)
        return OWNER_NEXT_PART;
    return at_rest || inlet->ended || size < reader_left(&fed) ? OWNER_THIS_PART : OWNER_UNKNOWN;
}

/* The next fed bytes look like the start of a recording. */
static enum ownership judge_start(struct inlet *inlet, enum start_kind kind, size_t stored_bytes)
{
    if (kind == START_PERHAPS && inlet->ended)
        return inlet->mid_block ? OWNER_THIS_PART : OWNER_NEXT_PART;
    if (kind == START_PERHAPS) /* a live stream rests after a block, and must not be held back */
        return stored_bytes == queue_left(&inlet->fed) ? OWNER_THIS_PART : OWNER_UNKNOWN;
    if (stored_bytes == 0)
        return OWNER_NEXT_PART;
    enum ownership owner = try_stored_block(inlet, stored_bytes);
    bool is_first_signature = inlet->gzip.total_out == 0;
    return owner == OWNER_UNKNOWN && is_first_signature ? OWNER_THIS_PART : owner;
}

/* Returns whether it found more of this part's bytes, or its end. */
static bool claim_bytes(struct inlet *inlet)
{
    struct start start = start_find(queue_peek(&inlet->fed), 0, STEP_BYTES);
    inlet->own_bytes = start.offset;
    if (start.offset > 0)
        return true;
    size_t stored_bytes = stored_bytes_left(inlet), left = queue_left(&inlet->fed);
    enum ownership owner = judge_start(inlet, start.kind, stored_bytes);
    if (owner == OWNER_THIS_PART)
        inlet->own_bytes = stored_bytes > 0 && stored_bytes <= left ? stored_bytes : 1;
    if (owner == OWNER_NEXT_PART)
        inlet->limit = INLET_JOIN;
    return owner != OWNER_UNKNOWN;
}

/* Returns whether it got any further. */
static int undo_zstd(struct inlet *inlet, struct error *err)
{
    queue_compact(&inlet->inflated);
    struct reader fed = queue_peek(&inlet->fed);
    size_t before = reader_left(&fed);
    int result = unzstd_step(&inlet->zstd, &fed, inlet->ended, &inlet->inflated.bytes, err);
    inlet->fed.used += before - reader_left(&fed);
    inlet->mid_block = inlet->zstd.is_cut;
    if (result == UNZSTD_JOIN || result == UNZSTD_DAMAGED)
        inlet->limit = result == UNZSTD_JOIN ? INLET_JOIN : INLET_DAMAGED;
    return result < 0 ? result : result != UNZSTD_STARVED;
}

int inlet_fetch(struct inlet *inlet, struct error *err)
{
    if (inlet->limit != INLET_OPEN)
        return 0;
    if (inlet->wrapping == WRAPPING_ZSTD) {
        int status = undo_zstd(inlet, err);
        if (status != 0)
            return status;
    } else if (inlet->wrapping == WRAPPING_GZIP) {
        int status = inflate_own_bytes(inlet, err);
        if (status != 0)
            return status;
        if (queue_left(&inlet->fed) > 0)
            return claim_bytes(inlet);
    }
    if (inlet->ended)
        inlet->limit = INLET_END;
    return inlet->ended;
}

int inlet_start_wrapping(struct inlet *inlet, enum wrapping wrapping, struct error *err)
{
    if (wrapping == WRAPPING_GZIP && inflateInit2(&inlet->gzip, GZIP_WINDOW_BITS) != Z_OK)
        return error_no_memory(err);
    inlet->wrapping = wrapping;
    inlet->own_bytes = strlen(GZIP_MAGIC);
    inlet->limit = INLET_OPEN;
    return 0;
}

void inlet_cross_join(struct inlet *inlet)
{
    end_wrapping(inlet);
    inlet->inflated.used = inlet->inflated.bytes.size;
    inlet->mid_block = false;
    inlet->limit = INLET_OPEN;
}

bool inlet_is_mid_block(const struct inlet *inlet)
{
    bool holds_back = inlet->wrapping && inlet->limit == INLET_OPEN && queue_left(&inlet->fed) > 0;
    return holds_back || inlet->mid_block;
}

bool inlet_broke_off(const struct inlet *inlet)
{
    bool has_given =
        inlet->wrapping == WRAPPING_GZIP ? inlet->gzip.total_out > 0 : inlet->zstd.has_given;
    return inlet->mid_block && has_given;
}

int inlet_damage(const struct inlet *inlet, struct error *err)
{
    bool is_gzip = inlet->wrapping == WRAPPING_GZIP;
    return error_set(err, FAULT_CORRUPT, "its %s wrapping is damaged (%s)",
                     is_gzip ? "gzip" : "zstd", is_gzip ? inlet->gzip.msg : inlet->zstd.fault);
}
