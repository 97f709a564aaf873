#include "server/fanout/reply_body.h"

#include <stdlib.h>
#include <string.h>

#include "codec/zstd_coder.h"
#include "server/formats/player_page.h"

struct zstd_body {
    struct reply_body body, *plain;
    struct budget *budget;
    ZSTD_CCtx *coder;
    ZSTD_inBuffer input;
    bool flushing, ending;
    uint8_t piece[ZSTD_BLOCKSIZE_MAX];
};

struct zstd_body *zstd_body_new(struct budget *budget)
{
    bool has_room = budget->zstd_clients++ < ZSTD_CLIENTS_MAX;
    struct zstd_body *zstd = has_room ? calloc(1, sizeof *zstd) : NULL;
    ZSTD_CCtx *coder = zstd ? zstd_coder_new() : NULL;
    if (!coder) {
        free(zstd);
        budget->zstd_clients--;
        return NULL;
    }
    zstd->budget = budget;
    zstd->coder = coder;
    return zstd;
}

void zstd_body_free(struct zstd_body *zstd)
{
    if (!zstd)
        return;
    ZSTD_freeCCtx(zstd->coder);
    zstd->budget->zstd_clients--;
    free(zstd);
}

static ssize_t read_coded(struct reply_body *body, uint8_t *buffer, size_t capacity)
{
    struct zstd_body *zstd = (struct zstd_body *)body;
    if (!zstd->flushing) {
        if (zstd->ending)
            return -1;
        ssize_t size = zstd->plain->read(zstd->plain, zstd->piece, sizeof zstd->piece);
        if (size == 0)
            return 0;
        zstd->ending = size < 0;
        zstd->input = (ZSTD_inBuffer){zstd->piece, zstd->ending ? 0 : (size_t)size, 0};
    }
    ZSTD_outBuffer output = {buffer, capacity, 0};
    size_t left = ZSTD_compressStream2(zstd->coder, &output, &zstd->input,
                                       zstd->ending ? ZSTD_e_end : ZSTD_e_flush);
    zstd->flushing = left > 0;
    return ZSTD_isError(left) ? -1 : (ssize_t)output.pos;
}

struct reply_body *zstd_body_around(struct zstd_body *zstd, struct reply_body *plain)
{
    zstd->body.read = read_coded;
    zstd->plain = plain;
    return &zstd->body;
}

#define PIECE_BYTES (48 << 10)

struct page_body {
    struct reply_body body, *packed;
    struct player_page page;
    struct bytes text;
    size_t sent;
    bool ended;
};

/* As a body's read, but into the text. */
static ssize_t refill(struct page_body *self)
{
    struct error err;
    uint8_t piece[PIECE_BYTES];
    self->text.size = self->sent = 0;
    while (self->text.size == 0 && !self->ended) {
        ssize_t size = self->packed->read(self->packed, piece, sizeof piece);
        if (size == 0)
            return 0;
        self->ended = size < 0;
        int status = self->ended
                         ? player_page_end(&self->page, &self->text, &err)
                         : player_page_add(&self->page, piece, (size_t)size, &self->text, &err);
        if (status < 0)
            return -1;
    }
    return self->text.size > 0 ? (ssize_t)self->text.size : -1;
}

static ssize_t read_text(struct reply_body *body, uint8_t *buffer, size_t capacity)
{
    struct page_body *self = (struct page_body *)body;
    ssize_t left =
        self->sent < self->text.size ? (ssize_t)(self->text.size - self->sent) : refill(self);
    if (left <= 0)
        return left;
    size_t size = (size_t)left < capacity ? (size_t)left : capacity;
    memcpy(buffer, self->text.data + self->sent, size);
    self->sent += size;
    return (ssize_t)size;
}

static void close_page(struct reply_body *body)
{
    bytes_free(&((struct page_body *)body)->text);
    free(body);
}

struct reply_body *page_body_new(struct reply_body *packed)
{
    struct error err;
    struct page_body *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct page_body){.body = {read_text, close_page}, .packed = packed};
    if (player_page_begin(&self->text, &err) == 0)
        return &self->body;
    close_page(&self->body);
    return NULL;
}
