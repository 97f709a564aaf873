/* The private X server: on a free display, with a cookie and without TCP. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "server/run/folder.h"
#include "server/settings/settings.h"

/* A zeroed struct is one that is not running. */
struct xvfb {
    pid_t pid;
    int display;
    int ready_fd; /* readable once it is ready, or has failed */
    bool is_ready;
    const struct folder *folder; /* borrowed */
};

int xvfb_find(struct error *err);
int xvfb_start(struct xvfb *xvfb, const struct folder *folder, struct screen_size size,
               struct error *err);

/* For when ready_fd is readable. FAULT_RETRY if another server took the display first, so that it
 * is worth starting again. */
int xvfb_confirm(struct xvfb *xvfb, struct error *err);

/* For whoever has reaped it. It removes what is left, and says how it ended. */
struct error xvfb_bury(struct xvfb *xvfb, int wait_status);

/* Leaves one that is still starting to children_end. */
void xvfb_stop(struct xvfb *xvfb);
