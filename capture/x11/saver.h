/* Whether the X server's screen saver is on, or DPMS has turned the monitors off. */
#pragma once

#include "capture/x11/link.h"

struct saver {
    const char *cause; /* "screen saver", "DPMS" or NULL */
    int64_t due_us;    /* when to ask again; an event makes it 0 */
};

void saver_watch(struct saver *saver, struct link *link);
void saver_update(struct saver *saver, struct link *link);
