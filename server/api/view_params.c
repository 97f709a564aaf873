#include "server/api/view_params.h"

#include "server/api/choices.h"
#include "server/api/values.h"

/* A box is mostly a bound, so one far larger than any picture does no harm. */
#define BOX_MAX 1000000

const char *view_params_target(const struct view_params *params)
{
    return params->monitor[0] ? "monitor"
           : params->window   ? "window"
           : params->title[0] ? "title"
                              : NULL;
}

static int parse_target(struct view_params *params, parameter_lookup *lookup, void *context,
                        struct error *err)
{
    struct view_params given = {.shape = params->shape, .fps = params->fps};
    if (value_text("monitor", lookup(context, "monitor"), given.monitor, sizeof given.monitor,
                   err) < 0 ||
        value_window("window", lookup(context, "window"), &given.window, err) < 0 ||
        value_text("title", lookup(context, "title"), given.title, sizeof given.title, err) < 0 ||
        value_text("window_key", lookup(context, "window_key"), given.window_key,
                   sizeof given.window_key, err) < 0)
        return FAULT_INVALID;
    if (!!given.monitor[0] + !!given.window + !!given.title[0] > 1)
        return error_set(err, FAULT_INVALID, "%s cannot go with %s: give one of them",
                         given.title[0] ? "title" : "window", view_params_target(&given));
    if (given.window_key[0] && !given.window)
        return error_set(err, FAULT_INVALID,
                         "window_key needs window, the id that /screen gives with it");
    if (view_params_target(&given))
        *params = given;
    return 0;
}

static int parse_size(struct view_shape *shape, parameter_lookup *lookup, void *context,
                      struct error *err)
{
    double scale = 0;
    int width = 0, height = 0;
    if (value_int("width", lookup(context, "width"), 1, BOX_MAX, &width, err) < 0 ||
        value_int("height", lookup(context, "height"), 1, BOX_MAX, &height, err) < 0 ||
        value_positive("scale", lookup(context, "scale"), VIEW_MAX_SCALE, &scale, err) < 0)
        return FAULT_INVALID;
    bool boxed = width || height;
    if (scale > 0 && boxed)
        return error_set(err, FAULT_INVALID,
                         "scale cannot go with width or height: give one or the other");
    if (scale > 0 || boxed) {
        shape->scale = scale;
        shape->box_width = width;
        shape->box_height = height;
        shape->exact = false;
    }
    int fit = FIT_CONTAIN;
    int given = value_choice("fit", lookup(context, "fit"), fit_names, &fit, err);
    if (given > 0)
        shape->exact = fit == FIT_EXACT;
    return given;
}

int view_params_parse(struct view_params *params, parameter_lookup *lookup, void *context,
                      struct error *err)
{
    struct view_shape *shape = &params->shape;
    if (parse_target(params, lookup, context, err) < 0 ||
        value_crop("crop", lookup(context, "crop"), &shape->crop, err) < 0 ||
        value_bool("cursor", lookup(context, "cursor"), &shape->cursor, err) < 0 ||
        parse_size(shape, lookup, context, err) < 0 ||
        value_bool("gray", lookup(context, "gray"), &shape->gray, err) < 0 ||
        value_positive("fps", lookup(context, "fps"), FPS_MAX, &params->fps, err) < 0)
        return FAULT_INVALID;
    return 0;
}
