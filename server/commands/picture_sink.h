/* Where decoded pictures go: one file, numbered files, or standard output. */
#pragma once

#include "server/api/text.h"
#include "server/commands/picture_format.h"

struct picture_sink {
    bool takes_all; /* else its one file is for the final picture */
    uint64_t count; /* of pictures written */

    const char *path;
    struct span number; /* the %04d in the path; empty if there is none */
    int digits;
    struct picture_format format;
    struct bytes file;
};

/* Borrows from the settings, and creates nothing yet. FAULT_INVALID for a bad -o. */
int picture_sink_init(struct picture_sink *sink, const struct settings *settings,
                      struct error *err);
void picture_sink_release(struct picture_sink *sink);

/* Writes a picture in host memory `copies` times. */
int picture_sink_write(struct picture_sink *sink, struct engine *engine,
                       const struct pixels *picture, uint64_t copies, struct error *err);
