/* What a run leaves under the name that -o gives. */
#pragma once

#include "server/formats/html.h"

/* A page or a recording grows under that name. A video is made at the end, from a spool. */
struct takings {
    const char *path;          /* borrowed */
    struct output_file stream; /* closed if there is no path */
    const char *coding;        /* as HTTP names it */
    struct html html;          /* of a page */
    bool has_begun;
    char spool[PATH_MAX]; /* of a video */
};

/* Finds every fault that can be known before the run. `path` may be NULL. */
int takings_open(struct takings *takings, const char *path, struct error *err);

/* Writes the next bytes of the stream at once. */
int takings_add(struct takings *takings, const uint8_t *data, size_t size, struct error *err);

/* Both close the stream. A recording that is not whole replaces no file. What goes wrong is logged,
 * since the exit status is the command's. */
void takings_keep(struct takings *takings, bool is_whole);
void takings_discard(struct takings *takings);
