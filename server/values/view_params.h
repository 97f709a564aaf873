/* The view parameters, which a query string, the flags and the settings file all spell alike. */
#pragma once

#include "lib/view_shape.h"

#define FPS_MAX 1000

/* A zeroed struct is the whole screen as it is. */
struct view_params {
    struct view_shape shape;
    char monitor[64]; /* a name or an index; empty for none */
    uint32_t window;  /* 0 for none; never together with a monitor */
    double fps;       /* above 0, perhaps under 1; or 0 for no limit */
};

/* Gives the text of a parameter, "" for one that has no value, or NULL if it is absent. */
typedef const char *parameter_lookup(void *context, const char *name);

/* Lays the given parameters over the defaults that *params holds. Any size replaces the default
 * size and fit, and a monitor or window replaces both. On success it has asked `lookup` for every
 * view parameter. -EINVAL names the bad one. */
int view_params_parse(struct view_params *params, parameter_lookup *lookup, void *context,
                      struct error *err);
