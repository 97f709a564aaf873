/* The view parameters, which a query string, the flags and the settings file all spell alike. */
#pragma once

#include "capture/source.h"
#include "lib/view_shape.h"

#define FPS_MAX 1000
#define BITRATE_MIN_KBPS 16
#define BITRATE_MAX_KBPS 10000000

/* A zeroed struct is the whole screen as it is. */
struct view_params {
    struct view_shape shape;
    /* At most one of the next three is set. */
    char monitor[64]; /* a name or an index */
    uint32_t window;
    char title[256];                  /* a part of that of a window */
    char window_key[WINDOW_KEY_SIZE]; /* that `window` must have; or empty */
    double fps;                       /* above 0, perhaps under 1; or 0 for no limit */
};

/* Gives the text of a parameter, "" for one that has no value, or NULL if it is absent. */
typedef const char *parameter_lookup(void *context, const char *name);

/* Lays the given parameters over the defaults that *params holds. Any size replaces the default
 * size and fit, and a monitor, window or title replaces all three. On success it has asked `lookup`
 * for every view parameter. FAULT_INVALID names the bad one. */
int view_params_parse(struct view_params *params, parameter_lookup *lookup, void *context,
                      struct error *err);

/* "monitor", "window" or "title", whichever is set; or NULL for the whole screen. */
const char *view_params_target(const struct view_params *params);
