/* Codes the picture before or after a step, as far as possible from what a stream has already. */
#pragma once

#include "server/scene/views.h"

/* What a step's picture shows. */
struct step_view {
    const struct shared_surface *shared;
    struct view_geometry geometry; /* its source may reach outside the surface: that is black */
    bool gray;
};

/* Writes the message to `out`, which is empty. `stream` is the view whose present picture the
 * reader will have just then, or NULL for a message that stands alone. */
int step_coder_write(struct bytes *out, int64_t number, const struct step_view *view,
                     const struct shared_view *stream, struct error *err);

/* The part of the screen that a refreshed view shows. */
static inline struct rect shared_view_source(const struct shared_view *view)
{
    return rect_moved(view->view.geometry.source, view->shared->place.x, view->shared->place.y);
}
