/* Marks as the chapters of a video, in a scratch file of ffmpeg's metadata format. Each lasts until
 * the next. */
#pragma once

#include "codec/format.h"
#include "server/formats/output_file.h"

/* A zeroed struct is a closed one. */
struct chapters {
    struct output_file file;
    bool any;
    int64_t start_ms; /* of the last one, whose end is not written yet */
    char title[2 * MARK_MAX_BYTES + 1];
};

/* Borrows the path, which is that of the video. */
int chapters_open(struct chapters *chapters, const char *path, struct error *err);
int chapters_add(struct chapters *chapters, int64_t time_ms, const char *title, struct error *err);

/* Leaves the file ready to read. `end_ms` is the video's, and grows if a chapter starts past it. */
int chapters_finish(struct chapters *chapters, int64_t *end_ms, struct error *err);
void chapters_close(struct chapters *chapters);
