#include "server/fanout/zstd_body.h"

#include <stdlib.h>

#include "codec/zstd_coder.h"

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
