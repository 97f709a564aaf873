/* Converts recordings to files that open without tilecast: NAME.html and NAME.mp4. Neither
 * conversion takes more memory for a longer recording. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Whether the name is one of those two. */
bool convert_is_target(const char *path);

/* Finds out, before any work, whether a recording, a page or a video of that name could be written.
 * FAULT_INVALID if the name is of another format. Its folder or ffmpeg may give other faults. */
int convert_check_target(const char *path, struct error *err);

/* Converts a .tcs or .tcs.gz file that this program has just written, and that may be cut. The
 * result appears whole or not at all. */
int convert_recording(const char *recording_path, const char *path, struct error *err);

/* Likewise for any file or pipe, all of which it checks. FAULT_CORRUPT if that is corrupt: the
 * result then holds any pictures before the fault, and replaces no file. `fps` is 0, or a
 * constant rate for an MP4. */
int convert_any_recording(const char *recording_path, const char *path, double fps,
                          struct error *err);
