/* zstd, as it suits a stream of messages. Flush it after each. */
#pragma once

#include <zstd.h>

#include "codec/message.h"

/* NULL if memory runs out. It grows to about 11 MB. */
ZSTD_CCtx *zstd_coder_new(void);

/* Appends the message, and then a flush or the frame's end. */
int zstd_code(ZSTD_CCtx *coder, struct message message, ZSTD_EndDirective then, struct bytes *out,
              struct error *err);
