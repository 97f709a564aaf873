/* Writes a recording as H.264 in MP4, through ffmpeg. A frame is coded only where the picture
 * changes, at its own time to the millisecond. */
#pragma once

#include "server/formats/recording_reader.h"

/* The marks, in a scratch file of ffmpeg's metadata format. Each lasts until the next. */
struct chapters {
    struct output_file file;
    bool any;
    int64_t start_ms; /* of the last one, whose end is not written yet */
    char title[2 * MARK_MAX_BYTES + 1];
};

/* What must be known before the first frame. Start it zeroed, and abandon its file at the end. */
struct mp4_plan {
    int width, height; /* the most of any picture */
    uint64_t picture_count;
    struct playhead playhead;
    struct chapters chapters;
};

/* Borrows the path, which is that of the video. */
int mp4_plan_init(struct mp4_plan *plan, const char *path, struct error *err);

/* Takes each message in turn, with the decoder's picture. */
int mp4_plan_add(struct mp4_plan *plan, const struct decoded *message, const struct pixels *picture,
                 struct error *err);

/* The reader stands at its start again. `fps` is 0, or a constant rate to give the video. */
int mp4_write(struct mp4_plan *plan, struct recording_reader *reader, double fps,
              struct output_file *output, struct error *err);
