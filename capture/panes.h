/* Lays out monitors of different scales in their own pixels. */
#pragma once

#include "capture/source.h"

#define PANES_MAX 32

struct pane {
    struct monitor monitor; /* the size of its place is given, and the corner is found */
    struct rect logical;    /* in the display's own units */
};

/* Pixels to a logical unit. */
static inline double pane_scale(const struct pane *pane)
{
    return (double)pane->monitor.place.width / max_int(pane->logical.width, 1);
}

/* Monitors that touch go on touching, keep their order and never overlap, whatever their scales.
 * Returns the bounds of all, which begin at 0,0. */
struct rect panes_lay_out(struct pane *panes, int count);

/* Where a pixel lies, in the display's units from the corner of the pane that is returned. A pixel
 * between panes goes to the nearest. There must be one. */
int panes_locate(const struct pane *panes, int count, int x, int y, double *logical_x,
                 double *logical_y);
