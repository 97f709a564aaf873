#include "codec/decode/unzstd.h"

#include <string.h>

#include "codec/decode/framed.h"

/* RFC 8878 has the layout. */
#define BLOCK_HEAD_BYTES 3
#define CONFIRMING_MESSAGES 3
#define CHECKSUM_BYTES 4
#define DESCRIPTOR_AT 4
#define SKIPPABLE_HEAD_BYTES 8

enum block_type {
    BLOCK_RAW,
    BLOCK_REPEAT,
    BLOCK_COMPRESSED,
    BLOCK_RESERVED
};

struct block {
    bool is_last, is_valid;
    enum block_type type;
    size_t size; /* with its head */
};

static struct block block_at(const uint8_t *at)
{
    uint32_t head = at[0] | at[1] << 8 | at[2] << 16, stated = head >> 3;
    struct block block = {.is_last = head & 1, .type = head >> 1 & 3, .size = BLOCK_HEAD_BYTES};
    block.is_valid = block.type != BLOCK_RESERVED && stated <= ZSTD_BLOCKSIZE_MAX;
    if (block.is_valid)
        block.size += block.type == BLOCK_REPEAT ? 1 : stated;
    return block;
}

static bool is_skippable(struct byte_reader fed)
{
    return (*fed.at & 0xf0) == 0x50 &&
           start_match((struct byte_reader){fed.at + 1, fed.end}, "\x2a\x4d\x18", 3) != START_NONE;
}

static size_t frame_head_size(struct byte_reader fed)
{
    if (reader_left(&fed) < (is_skippable(fed) ? SKIPPABLE_HEAD_BYTES : DESCRIPTOR_AT + 1))
        return SIZE_MAX;
    const uint8_t *at = fed.at + DESCRIPTOR_AT;
    if (is_skippable(fed))
        return SKIPPABLE_HEAD_BYTES + (at[0] | at[1] << 8 | at[2] << 16 | (size_t)at[3] << 24);
    size_t one_segment = *at >> 5 & 1, content_size = *at >> 6 ? 1u << (*at >> 6) : one_segment;
    return DESCRIPTOR_AT + 1 + !one_segment + (1u << (*at & 3) >> 1) + content_size;
}

/* SIZE_MAX until enough has come to tell. */
static size_t piece_size(const struct unzstd *unzstd, struct byte_reader fed)
{
    if (unzstd->place == AT_FRAME)
        return frame_head_size(fed);
    if (unzstd->place == AT_CHECKSUM)
        return CHECKSUM_BYTES;
    return reader_left(&fed) < BLOCK_HEAD_BYTES ? SIZE_MAX : block_at(fed.at).size;
}

/* A first block that is compressed holds our own signature in the clear, if its literals are raw.
 */
static bool is_own_signature(const struct unzstd *unzstd, struct byte_reader fed,
                             struct start start)
{
    static const size_t literals_head_bytes[] = {1, 2, 1, 3};
    if (unzstd->place != AT_FIRST_BLOCK || unzstd->fault || start.kind == START_NONE ||
        start.offset <= BLOCK_HEAD_BYTES || block_at(fed.at).type != BLOCK_COMPRESSED)
        return false;
    uint8_t literals = fed.at[BLOCK_HEAD_BYTES];
    return (literals & 3) == 0 && fed.at[start.offset] == MESSAGE_SIGNATURE &&
           start.offset == BLOCK_HEAD_BYTES + literals_head_bytes[literals >> 2 & 3];
}

static struct start foreign_start(const struct unzstd *unzstd, struct byte_reader fed, size_t size)
{
    struct start start = start_find(fed, unzstd->place == AT_FRAME, size);
    return is_own_signature(unzstd, fed, start) ? start_find(fed, start.offset + 1, size) : start;
}

/* The piece at hand is cut or damaged. */
static enum unzstd_result give_up(struct unzstd *unzstd, struct byte_reader *fed, size_t size,
                                  bool ended)
{
    struct start start = foreign_start(unzstd, *fed, size);
    if (start.kind == START_FOUND) {
        fed->at += start.offset;
        unzstd->is_cut = start.offset > 0 && unzstd->place != AT_CHECKSUM;
        return UNZSTD_JOIN;
    }
    return unzstd->fault && (ended || start.kind == START_NONE) ? UNZSTD_DAMAGED : UNZSTD_STARVED;
}

static void advance(struct unzstd *unzstd, struct byte_reader piece)
{
    if (unzstd->place == AT_FRAME && !is_skippable(piece)) {
        unzstd->has_checksum = piece.at[DESCRIPTOR_AT] & 4;
        unzstd->place = AT_FIRST_BLOCK;
    } else if (unzstd->place == AT_FRAME || unzstd->place == AT_CHECKSUM) {
        unzstd->place = AT_FRAME;
    } else if (!block_at(piece.at).is_last) {
        unzstd->place = AT_BLOCK;
    } else {
        unzstd->place = unzstd->has_checksum ? AT_CHECKSUM : AT_FRAME;
    }
}

/* Whether the block at hand is followed by more of the same data, by another recording or by
 * nothing. */
static enum unzstd_result check_following(struct unzstd trial, struct byte_reader fed, bool ended)
{
    for (int checked = 0; checked <= CONFIRMING_MESSAGES; checked++) {
        if (reader_left(&fed) == 0)
            return ended || checked > 1 ? UNZSTD_WENT_ON : UNZSTD_STARVED;
        if (checked > 0 && start_find(fed, 0, 1).kind == START_FOUND)
            return UNZSTD_WENT_ON;
        size_t size = piece_size(&trial, fed);
        if (trial.place == AT_FRAME)
            return is_skippable(fed) || start_match(fed, ZSTD_MAGIC, strlen(ZSTD_MAGIC))
                       ? UNZSTD_WENT_ON
                       : UNZSTD_JOIN;
        if (size > reader_left(&fed))
            return ended ? UNZSTD_JOIN : UNZSTD_STARVED;
        /* A run of zeros would pass for empty blocks. */
        if (trial.place != AT_CHECKSUM &&
            (!block_at(fed.at).is_valid || (size == BLOCK_HEAD_BYTES && !block_at(fed.at).is_last)))
            return UNZSTD_JOIN;
        advance(&trial, fed);
        fed.at += size;
    }
    return UNZSTD_WENT_ON;
}

/* Any bytes pass for a raw block, for raw literals or for a frame's head. So a start in a piece is
 * judged by what follows. */
static enum unzstd_result judge_piece(const struct unzstd *unzstd, struct byte_reader fed,
                                      size_t size, bool ended)
{
    bool is_block = unzstd->place == AT_FIRST_BLOCK || unzstd->place == AT_BLOCK;
    if (unzstd->place == AT_CHECKSUM)
        return UNZSTD_WENT_ON;
    struct start start = foreign_start(unzstd, fed, size);
    if (unzstd->place == AT_FIRST_BLOCK && start.kind == START_FOUND &&
        start.offset == BLOCK_HEAD_BYTES && block_at(fed.at).type == BLOCK_RAW) {
        /* Our own signature is plain, and what follows one in the clear is no likely block. */
        if (size == BLOCK_HEAD_BYTES + message_signature().size &&
            (fed.at[start.offset] != MESSAGE_SIGNATURE ||
             (reader_left(&fed) > size && framed_follows_signature(fed.at[size]))))
            return UNZSTD_JOIN;
        start = start_find(fed, start.offset + 1, size);
    }
    if (start.kind != START_FOUND)
        return UNZSTD_WENT_ON;
    /* The blocks of another frame would pass for witnesses. */
    is_block &= fed.at[start.offset] != (uint8_t)ZSTD_MAGIC[0];
    return is_block ? check_following(*unzstd, fed, ended) : UNZSTD_JOIN;
}

static int decode(struct unzstd *unzstd, struct byte_reader piece, struct bytes *out,
                  struct error *err)
{
    if (!unzstd->context && !(unzstd->context = ZSTD_createDCtx()))
        return error_no_memory(err);
    int status = bytes_reserve(out, ZSTD_BLOCKSIZE_MAX, err);
    if (status < 0)
        return status;
    ZSTD_inBuffer input = {piece.at, reader_left(&piece), 0};
    ZSTD_outBuffer output = {out->data + out->size, ZSTD_BLOCKSIZE_MAX, 0};
    size_t result = ZSTD_decompressStream(unzstd->context, &output, &input);
    if (ZSTD_isError(result)) {
        unzstd->fault = ZSTD_getErrorName(result);
        return 0;
    }
    out->size += output.pos;
    unzstd->has_given |= output.pos > 0;
    advance(unzstd, piece);
    return 0;
}

int unzstd_step(struct unzstd *unzstd, struct byte_reader *fed, bool ended, struct bytes *out,
                struct error *err)
{
    unzstd->is_cut = reader_left(fed) > 0 && unzstd->place != AT_CHECKSUM;
    if (reader_left(fed) == 0)
        return UNZSTD_STARVED;
    if (unzstd->place == AT_FRAME && !is_skippable(*fed) &&
        start_match(*fed, ZSTD_MAGIC, strlen(ZSTD_MAGIC)) == START_NONE) {
        unzstd->is_cut = false;
        return UNZSTD_JOIN;
    }
    size_t size = piece_size(unzstd, *fed);
    if (size > reader_left(fed))
        return ended ? (int)give_up(unzstd, fed, size, ended) : UNZSTD_STARVED;
    enum unzstd_result verdict = judge_piece(unzstd, *fed, size, ended);
    if (verdict == UNZSTD_STARVED)
        return UNZSTD_STARVED;
    if (verdict == UNZSTD_WENT_ON && !unzstd->fault) {
        int status = decode(unzstd, (struct byte_reader){fed->at, fed->at + size}, out, err);
        if (status < 0)
            return status;
    }
    if (verdict == UNZSTD_JOIN || unzstd->fault)
        return (int)give_up(unzstd, fed, size, ended);
    fed->at += size;
    unzstd->is_cut = false;
    return UNZSTD_WENT_ON;
}

void unzstd_release(struct unzstd *unzstd)
{
    ZSTD_freeDCtx(unzstd->context);
    *unzstd = (struct unzstd){0};
}
