/* A stream being written to a file, a pipe or a page. Each message goes out at once, so that a
 * kill loses none that came before it. */
#pragma once

#include "codec/gzip.h"
#include "codec/zstd_coder.h"
#include "server/formats/html.h"

/* A zeroed struct is a closed one. */
struct recording_writer {
    struct output_file output;
    uint64_t written_bytes;
    struct gzipper *gzipper; /* NULL unless the name ends in .gz */
    struct gzip_sum sum;
    ZSTD_CCtx *zstd; /* NULL unless it ends in .zst or .html */
    struct bytes coded;
    struct html html; /* used if it has an output */
};

/* FAULT_INVALID if the name promises another format. */
int recording_check_name(const char *path, struct error *err);

/* Borrows the path, and writes the start. The last message must be a heartbeat of STREAM_ENDED, or
 * readers will take the recording for a cut one. Do not move an open recording. */
int recording_open(struct recording_writer *recording, const char *path, struct error *err);
int recording_add(struct recording_writer *recording, struct message message, struct error *err);
int recording_finish(struct recording_writer *recording, struct error *err);

/* What was written of an unfinished one is kept, under the name `output.created`. */
void recording_release(struct recording_writer *recording);
