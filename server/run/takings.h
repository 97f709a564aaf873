/* What a run leaves under the name that -o gives. */
#pragma once

#include "server/commands/output.h"
#include "server/settings/settings.h"

struct takings {
    const struct settings *settings; /* borrowed */
    struct output stream;            /* closed if there is no -o */
    bool is_gzipped;
};

/* Finds every fault that can be known before the run. */
int takings_open(struct takings *takings, const struct settings *settings, struct error *err);

/* Both close the stream. A recording that is not whole replaces no file. What goes wrong is logged,
 * since the exit status is the command's. */
void takings_keep(struct takings *takings, bool is_whole);
void takings_discard(struct takings *takings);
