/* The size and the monitors of the X screen. */
#pragma once

#include "capture/source.h"
#include "capture/x11/link.h"

#define MAX_MONITORS 64

struct screen {
    bool stale; /* an event says that the rest is out of date */
    struct rect bounds;
    bool has_pixels; /* the root of a rootless server has none */
    bool forbidden;  /* the server does not trust us with pixels */
    struct monitor monitors[MAX_MONITORS];
    int monitor_count;   /* at least 1 */
    bool lacks_monitors; /* so one stands in for them */
};

/* Asks for the events that make it stale. */
void screen_watch(struct screen *screen, struct link *link);

void screen_update(struct screen *screen, struct link *link);
