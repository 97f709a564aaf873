/* Writes the steps of a recording as JSON lines, and their pictures as numbered PNG files beside
 * that file. It takes no more memory for a longer recording. */
#pragma once

#include "codec/engine.h"

/* FAULT_CORRUPT if the recording is corrupt: the file then has the steps before the fault. */
int steps_file_write(const char *recording_path, const char *path, struct engine *engine,
                     struct error *err);
