/* Undoes zstd a whole block at a time, so as to see where it was cut and another recording begins.
 */
#pragma once

#include <zstd.h>

#include "base/bytes.h"
#include "codec/decode/reader.h"

enum unzstd_result {
    UNZSTD_STARVED,
    UNZSTD_WENT_ON,
    UNZSTD_JOIN,    /* what is left is another part */
    UNZSTD_DAMAGED, /* `fault` says how */
};

/* A zeroed struct is at the start of a frame. */
struct unzstd {
    ZSTD_DCtx *context;
    enum {
        AT_FRAME,
        AT_FIRST_BLOCK,
        AT_BLOCK,
        AT_CHECKSUM
    } place;
    bool has_checksum;
    bool has_given; /* any plain bytes */
    bool is_cut;    /* a block has begun and not ended */
    const char *fault;
};

void unzstd_release(struct unzstd *unzstd);

/* Takes one piece of a frame from `fed`, and appends what that gives to `out`. `ended` says that no
 * more will be fed. Returns an enum unzstd_result, or FAULT_NO_MEMORY. */
int unzstd_step(struct unzstd *unzstd, struct byte_reader *fed, bool ended, struct bytes *out,
                struct error *err);
