#include "codec/zstd_coder.h"

#define LEVEL 3
#define WINDOW_BITS 23 /* the most that browsers take: RFC 9659 */

ZSTD_CCtx *zstd_coder_new(void)
{
    ZSTD_CCtx *coder = ZSTD_createCCtx();
    if (!coder)
        return NULL;
    ZSTD_CCtx_setParameter(coder, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(coder, ZSTD_c_windowLog, WINDOW_BITS);
    ZSTD_CCtx_setParameter(coder, ZSTD_c_enableLongDistanceMatching, 1);
    ZSTD_CCtx_setParameter(coder, ZSTD_c_checksumFlag, 1);
    return coder;
}

int zstd_code(ZSTD_CCtx *coder, struct message message, ZSTD_EndDirective then, struct bytes *out,
              struct error *err)
{
    ZSTD_inBuffer input = {message.data, message.size, 0};
    for (size_t left = 1; left > 0;) {
        size_t room = ZSTD_CStreamOutSize();
        int status = bytes_reserve(out, room, err);
        if (status < 0)
            return status;
        ZSTD_outBuffer output = {out->data + out->size, room, 0};
        left = ZSTD_compressStream2(coder, &output, &input, then);
        if (ZSTD_isError(left))
            return error_set(err, FAULT_NO_MEMORY, "zstd failed: %s", ZSTD_getErrorName(left));
        out->size += output.pos;
    }
    return 0;
}
