/* Raw frames with their times, in as little Matroska as ffmpeg needs to read them from a pipe. */
#pragma once

#include "base/pixels.h"
#include "server/formats/output_file.h"

/* How long a frame lasts if none follows it. */
#define MATROSKA_FRAME_MS 20

int matroska_begin(struct output_file *output, int width, int height, struct error *err);

/* The frame is BGRX in host memory, with no gaps between its rows. */
int matroska_add(struct output_file *output, const struct pixels *frame, int64_t time_ms,
                 struct error *err);
