#include "codec/decode/decompressor.h"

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

static struct byte_reader queue_peek(const struct byte_queue *queue)
{
    if (!queue->bytes.data)
        return (struct byte_reader){0};
    return (struct byte_reader){queue->bytes.data + queue->used,
                                queue->bytes.data + queue->bytes.size};
}

static void end_wrapping(struct decompressor *input)
{
    if (input->wrapping == WRAPPING_GZIP)
        inflateEnd(&input->gzip);
    unzstd_release(&input->zstd);
    input->wrapping = WRAPPING_NONE;
}

void decompressor_release(struct decompressor *input)
{
    end_wrapping(input);
    bytes_free(&input->fed.bytes);
    bytes_free(&input->inflated.bytes);
}

int decompressor_feed(struct decompressor *input, const void *data, size_t size, struct error *err)
{
    queue_compact(&input->fed);
    struct bytes *fed = &input->fed.bytes;
    size_t before = fed->size;
    int status = bytes_append(fed, data, size, err);
    if (fed->size > before)
        fed->size = before + page_reader_convert(&input->page, fed->data + before, size);
    return status;
}

struct byte_reader decompressor_peek(const struct decompressor *input)
{
    return queue_peek(input->wrapping ? &input->inflated : &input->fed);
}

void decompressor_skip(struct decompressor *input, size_t size)
{
    (input->wrapping ? &input->inflated : &input->fed)->used += size;
}

/* Returns whether it got any further. */
static int inflate_own_bytes(struct decompressor *input, struct error *err)
{
    queue_compact(&input->inflated);
    struct bytes *inflated = &input->inflated.bytes;
    int status = bytes_reserve(inflated, STEP_BYTES, err);
    if (status < 0)
        return status;
    z_stream *gzip = &input->gzip;
    gzip->next_in = input->fed.bytes.data + input->fed.used;
    gzip->avail_in = (uInt)input->own_bytes;
    gzip->next_out = inflated->data + inflated->size;
    gzip->avail_out = STEP_BYTES;
    int result = inflate(gzip, Z_NO_FLUSH);
    size_t made = STEP_BYTES - gzip->avail_out, taken = input->own_bytes - gzip->avail_in;
    inflated->size += made;
    input->fed.used += taken;
    input->own_bytes -= taken;
    if (made || taken)
        input->mid_block = result != Z_STREAM_END && !(gzip->data_type & AT_BLOCK_END);
    if (result == Z_STREAM_END) /* the same stream may go on in another member */
        inflateReset(gzip);
    if (result == Z_DATA_ERROR)
        input->limit = INPUT_DAMAGED;
    if (result == Z_MEM_ERROR)
        return error_no_memory(err);
    return made || taken || result == Z_DATA_ERROR;
}

/* What is still to come of a stored block, which holds plain bytes as they are; else 0. */
static size_t stored_bytes_left(struct decompressor *input)
{
    long mark = inflateMark(&input->gzip);
    return mark < 0 ? (size_t)mark & 0xffff : 0;
}

/* A start within a stored block is data if the gzip reads on well after that block. */
static enum ownership try_stored_block(struct decompressor *input, size_t stored_bytes)
{
    struct byte_reader fed = queue_peek(&input->fed);
    if (reader_left(&fed) < stored_bytes)
        return input->ended ? OWNER_NEXT_PART : OWNER_UNKNOWN;
    size_t size = start_find(fed, stored_bytes, stored_bytes + TRIAL_BYTES).offset;
    size_t earlier =
        start_find(fed, size > ZSTD_HEADS_BYTES ? size - ZSTD_HEADS_BYTES : 0, size).offset;
    if (size < reader_left(&fed) && earlier < size &&
        start_is_within_zstd(fed.at + earlier, fed.at + size))
        return OWNER_NEXT_PART;
    z_stream trial;
    if (inflateCopy(&trial, &input->gzip) != Z_OK)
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
    return at_rest || input->ended || size < reader_left(&fed) ? OWNER_THIS_PART : OWNER_UNKNOWN;
}

/* The next fed bytes look like the start of a recording. */
static enum ownership judge_start(struct decompressor *input, enum start_kind kind,
                                  size_t stored_bytes)
{
    if (kind == START_PERHAPS && input->ended)
        return input->mid_block ? OWNER_THIS_PART : OWNER_NEXT_PART;
    if (kind == START_PERHAPS) /* a live stream rests after a block, and must not be held back */
        return stored_bytes == queue_left(&input->fed) ? OWNER_THIS_PART : OWNER_UNKNOWN;
    if (stored_bytes == 0)
        return OWNER_NEXT_PART;
    enum ownership owner = try_stored_block(input, stored_bytes);
    bool is_first_signature = input->gzip.total_out == 0;
    return owner == OWNER_UNKNOWN && is_first_signature ? OWNER_THIS_PART : owner;
}

/* Returns whether it found more of this part's bytes, or its end. */
static bool claim_bytes(struct decompressor *input)
{
    struct start start = start_find(queue_peek(&input->fed), 0, STEP_BYTES);
    input->own_bytes = start.offset;
    if (start.offset > 0)
        return true;
    size_t stored_bytes = stored_bytes_left(input), left = queue_left(&input->fed);
    enum ownership owner = judge_start(input, start.kind, stored_bytes);
    if (owner == OWNER_THIS_PART)
        input->own_bytes = stored_bytes > 0 && stored_bytes <= left ? stored_bytes : 1;
    if (owner == OWNER_NEXT_PART)
        input->limit = INPUT_JOIN;
    return owner != OWNER_UNKNOWN;
}

/* Returns whether it got any further. */
static int undo_zstd(struct decompressor *input, struct error *err)
{
    queue_compact(&input->inflated);
    struct byte_reader fed = queue_peek(&input->fed);
    size_t before = reader_left(&fed);
    int result = unzstd_step(&input->zstd, &fed, input->ended, &input->inflated.bytes, err);
    input->fed.used += before - reader_left(&fed);
    input->mid_block = input->zstd.is_cut;
    if (result == UNZSTD_JOIN || result == UNZSTD_DAMAGED)
        input->limit = result == UNZSTD_JOIN ? INPUT_JOIN : INPUT_DAMAGED;
    return result < 0 ? result : result != UNZSTD_STARVED;
}

int decompressor_fetch(struct decompressor *input, struct error *err)
{
    if (input->limit != INPUT_OPEN)
        return 0;
    if (input->wrapping == WRAPPING_ZSTD) {
        int status = undo_zstd(input, err);
        if (status != 0)
            return status;
    } else if (input->wrapping == WRAPPING_GZIP) {
        int status = inflate_own_bytes(input, err);
        if (status != 0)
            return status;
        if (queue_left(&input->fed) > 0)
            return claim_bytes(input);
    }
    if (input->ended)
        input->limit = INPUT_END;
    return input->ended;
}

int decompressor_start_wrapping(struct decompressor *input, enum wrapping wrapping,
                                struct error *err)
{
    if (wrapping == WRAPPING_GZIP && inflateInit2(&input->gzip, GZIP_WINDOW_BITS) != Z_OK)
        return error_no_memory(err);
    input->wrapping = wrapping;
    input->own_bytes = strlen(GZIP_MAGIC);
    input->limit = INPUT_OPEN;
    return 0;
}

void decompressor_cross_join(struct decompressor *input)
{
    end_wrapping(input);
    input->inflated.used = input->inflated.bytes.size;
    input->mid_block = false;
    input->limit = INPUT_OPEN;
}

bool decompressor_is_mid_block(const struct decompressor *input)
{
    bool holds_back = input->wrapping && input->limit == INPUT_OPEN && queue_left(&input->fed) > 0;
    return holds_back || input->mid_block;
}

bool decompressor_broke_off(const struct decompressor *input)
{
    bool has_given =
        input->wrapping == WRAPPING_GZIP ? input->gzip.total_out > 0 : input->zstd.has_given;
    return input->mid_block && has_given;
}

int decompressor_damage(const struct decompressor *input, struct error *err)
{
    bool is_gzip = input->wrapping == WRAPPING_GZIP;
    return error_set(err, FAULT_CORRUPT, "its %s wrapping is damaged (%s)",
                     is_gzip ? "gzip" : "zstd", is_gzip ? input->gzip.msg : input->zstd.fault);
}
