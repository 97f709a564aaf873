/* The view parameters, which a query string, the flags and the settings file all spell alike. */
#pragma once

#include "capture/source.h"
#include "lib/view_shape.h"

#define FPS_MAX 1000

/* A zeroed struct is the whole screen as it is. */
struct view_params {
    struct view_shape shape;
    /* At most one of the next three is set. */
    char monitor[64]; /* a name or an index */
    uint32_t window;
    char title[256];                  /* a part of that of a window */
    char window_key[WINDOW_KEY_SIZE]; /* that `window` must have; or empty */
    double fps;                       /* above 0, perhaps under 1; or 0 for no limit */
    unsigned given;                   /* for view_params_has */
};

/* "monitor", "window" or "title", whichever is set; or NULL for the whole screen. */
static inline const char *view_params_target(const struct view_params *view)
{
    return view->monitor[0] ? "monitor" : view->window ? "window" : view->title[0] ? "title" : NULL;
}
