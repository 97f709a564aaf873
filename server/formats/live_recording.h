/* The file that a server records to. A page or a recording grows under its own name, so it opens
 * even after a crash. A video is made at the end, from a temporary recording. That runs ffmpeg, and
 * warns on standard error. */
#pragma once

#include "base/log.h"
#include "server/formats/recording_writer.h"

/* A zeroed struct is a closed one. Do not move an open one. */
struct live_recording {
    const char *path; /* borrowed */
    struct recording_writer writer;
    char temporary[PATH_MAX]; /* for a video */
};

/* Finds every fault that can be known before the recording starts. */
int live_recording_open(struct live_recording *file, const char *path, struct error *err);

/* Both close it, and may be called in the parent of the process that wrote. A recording that is not
 * whole replaces no file. What goes wrong, and where the recording then is, goes to the log. */
void live_recording_keep(struct live_recording *file, bool is_whole, struct logger log);
void live_recording_discard(struct live_recording *file);
