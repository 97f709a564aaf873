/* The file that a server records to. A page or a recording grows under its own name, so it opens
 * even after a crash. A video is made at the end, from a temporary recording. */
#pragma once

#include "base/log.h"
#include "server/formats/html.h"

enum file_compression {
    COMPRESSED_NOT,
    COMPRESSED_GZIP,
    COMPRESSED_ZSTD,
};

/* A zeroed struct is a closed one. Do not move an open one. */
struct live_recording {
    const char *path; /* borrowed */
    struct output_file output;
    enum file_compression compression;
    struct html html; /* of a page */
    bool has_begun;
    char temporary[PATH_MAX]; /* for a video */
};

/* Finds every fault that can be known before the recording starts. */
int live_recording_open(struct live_recording *file, const char *path, struct error *err);

/* For the recorder. The first writes the next bytes of a stream that has the file's compression. */
int live_recording_write(struct live_recording *file, const uint8_t *data, size_t size,
                         struct error *err);
int live_recording_end(struct live_recording *file, struct error *err);

/* Both close it, and may be called in the parent of the process that wrote. A recording that is not
 * whole replaces no file. What goes wrong, and where the recording then is, goes to the log. */
void live_recording_keep(struct live_recording *file, bool is_whole, struct logger log);
void live_recording_discard(struct live_recording *file);
