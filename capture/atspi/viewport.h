/* Whether a node is visible, and where. This is where the toolkits' mistakes are put right. */
#pragma once

#include "capture/atspi/placement.h"

/* How a node's ancestors place and clip it. */
struct viewport {
    struct placement placement;
    uint32_t window;
    struct rect clip;
    struct rect page;          /* the visible part of the web page that it is in, or empty */
    int shift_x, shift_y;      /* to add to a box */
    const struct node *parent; /* the caller keeps it; NULL for a top-level object */
    struct rect parent_place;
};

struct viewport viewport_of_window(const struct screen_report *screen,
                                   const struct placement *placement);

/* Asks for what it needs, as facts_need does. Returns false unless the node or a descendant may be
 * visible. Else it gives the node's `visible` part, and makes the viewport that of its children. */
bool viewport_enter(struct viewport *viewport, struct application *application,
                    const struct screen_report *screen, struct node *node, struct rect *visible);

/* Whether a node that was not entered may have visible children all the same. The viewport is
 * theirs as it is. */
bool viewport_may_show_children(const struct viewport *viewport, struct application *application,
                                struct node *node);
