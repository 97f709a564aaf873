/* A stream being written to a file, a pipe or a page. Each message goes out at once, so that a
 * kill loses none that came before it. */
#pragma once

#include "codec/gzip.h"
#include "codec/zstd_coder.h"
#include "server/formats/output_file.h"
#include "server/formats/player_page.h"

/* A zeroed struct is a closed one. */
struct recording_writer {
    struct output_file output;
    uint64_t written_bytes;  /* of the compressed stream */
    struct gzipper *gzipper; /* NULL unless the name ends in .gz */
    struct gzip_sum sum;
    ZSTD_CCtx *zstd; /* NULL unless it ends in .zst or .html */
    bool is_page;
    struct player_page page;
    struct bytes coded, text;
};

/* FAULT_INVALID if the name promises another format. */
int recording_check_name(const char *path, struct error *err);

/* Borrows the path. It writes nothing yet. Release it after a failure too. */
int recording_open(struct recording_writer *recording, const char *path, struct error *err);

/* Adds the next bytes of the stream, which starts with the signature. */
int recording_add(struct recording_writer *recording, struct message message, struct error *err);

/* For a page: what is added is in gzip or zstd already. */
void recording_stop_compressing(struct recording_writer *recording);

/* Writes the end, and leaves `output` to be finished. */
int recording_end(struct recording_writer *recording, struct error *err);

/* What was written of an unfinished one is kept, under the name `output.created`. */
void recording_release(struct recording_writer *recording);
