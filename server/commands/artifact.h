/* Recordings in forms that open without tilecast: NAME.html and NAME.mp4. Neither conversion takes
 * more memory for a longer recording. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Whether the name is that of an artifact, and not of a plain recording or a picture. */
bool artifact_is_named(const char *path);

/* Finds out, before any work, whether a recording or an artifact of that name could be written.
 * FAULT_INVALID if the name promises another format; another error for its folder, or for ffmpeg.
 */
int artifact_check(const char *path, struct error *err);

/* Converts a .tcs or .tcs.gz file that this program has just written, and that may be cut. The
 * artifact appears whole or not at all. */
int artifact_convert(const char *recording_path, const char *path, struct error *err);

/* Likewise for any file or pipe, all of which it checks. FAULT_CORRUPT if that is corrupt: the
 * artifact then holds any pictures before the fault, and replaces no file. `fps` is 0, or a
 * constant rate for an MP4. */
int artifact_convert_any(const char *recording_path, const char *path, double fps,
                         struct error *err);
