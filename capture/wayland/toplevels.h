/* The windows that a compositor tells of. It gives their titles, but not their places. */
#pragma once

#include "capture/wayland/compositor.h"

/* A zeroed struct is an empty one. */
struct toplevels {
    bool is_supported, is_wlr;
    struct toplevel *first; /* the one that had the focus last is last */
    uint32_t last_id;
};

void toplevels_follow(struct toplevels *toplevels, struct compositor *compositor);
void toplevels_free(struct toplevels *toplevels);

/* Those that are not minimised. */
int toplevels_list(const struct toplevels *toplevels, struct screen_layout *layout,
                   struct error *err);
