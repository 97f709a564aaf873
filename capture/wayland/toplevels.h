/* The windows that a compositor tells of. It gives their titles, but not their places.
 *
 * A window's handle means nothing on another connection, so the seat's thread uses the source's. */
#pragma once

#include <pthread.h>

#include "base/bytes.h"
#include "capture/wayland/compositor.h"

/* A zeroed struct is an empty one. */
struct toplevels {
    pthread_mutex_t lock;
    bool is_supported, is_wlr;
    struct wl_display *display;
    struct wl_seat *seat;
    struct toplevel *first; /* the one that had the focus last is last */
    uint32_t last_id;
};

void toplevels_follow(struct toplevels *toplevels, struct compositor *compositor);
void toplevels_free(struct toplevels *toplevels);

/* Any thread may call the rest. */

/* Appends each struct window. */
int toplevels_list(struct toplevels *toplevels, struct bytes *windows, struct error *err);

enum toplevel_request {
    TOPLEVEL_ACTIVATE,
    TOPLEVEL_MINIMISE,
    TOPLEVEL_MAXIMISE,
    TOPLEVEL_RESTORE,
    TOPLEVEL_CLOSE,
};

/* It only sends the request, which the compositor is free to ignore. */
int toplevels_request(struct toplevels *toplevels, uint32_t id, enum toplevel_request request,
                      struct error *err);
