/* One thing that is captured, the screen or a window, and where its pixels are to be found. */
#pragma once

#include "capture/x11/changes.h"
#include "capture/x11/screen.h"
#include "capture/x11/visual.h"

struct target {
    struct target *next;
    struct confinement wanted; /* all empty for the whole screen */
    struct monitor monitor;    /* the wanted one, as it was last found */

    bool stale;  /* an event says that what follows is out of date */
    bool closed; /* for good, since its id may pass to another window */
    int problem; /* 0 if it can be grabbed; else an error code, with the reason in `why` */
    struct error why;
    bool untold; /* no grab has returned that problem yet */

    xcb_drawable_t drawable;
    struct rect area;  /* in the drawable */
    struct rect place; /* on the screen */
    struct visual visual;
    struct changes changes;

    /* Of a window: */
    bool existed;
    xcb_window_t top_level; /* it, or its ancestor just below the root */
    xcb_pixmap_t pixmap;    /* names the pixels that Composite keeps for it */
    bool uncovered;         /* its program has been asked to paint what was hidden until now */
};

/* Brings a stale target up to date, with all its tiles marked. The screen must be up to date.
 * With `alone`, no other window's pixels may stand in for those of a window. */
void target_update(struct target *target, struct link *link, const struct screen *screen,
                   bool alone);

void target_close(struct target *target);

/* Gives back what it holds on the server. */
void target_detach(struct target *target, struct link *link);
