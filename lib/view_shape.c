#include "lib/view_shape.h"

#include <errno.h>
#include <math.h>

#include "base/pixels.h"

bool view_shape_equal(const struct view_shape *a, const struct view_shape *b)
{
    return rect_equal(a->crop, b->crop) && a->scale == b->scale && a->box_width == b->box_width &&
           a->box_height == b->box_height && a->gray == b->gray && a->cursor == b->cursor;
}

/* To nearest, at least 1. */
static int64_t scale_side(int side, int64_t numerator, int64_t denominator)
{
    int64_t scaled = (2 * numerator * side + denominator) / (2 * denominator);
    return scaled < 1 ? 1 : scaled;
}

/* The crop's edges may lie anywhere that an int reaches. */
static int clip_edge(int64_t edge, int size)
{
    return (int)(edge < 0 ? 0 : edge > size ? size : edge);
}

static struct rect clip_crop(struct rect crop, struct rect area)
{
    int left = clip_edge(crop.x, area.width), top = clip_edge(crop.y, area.height);
    return (struct rect){area.x + left, area.y + top,
                         clip_edge((int64_t)crop.x + crop.width, area.width) - left,
                         clip_edge((int64_t)crop.y + crop.height, area.height) - top};
}

int view_shape_resolve(const struct view_shape *shape, struct rect area, struct view_geometry *out,
                       struct error *err)
{
    struct rect crop = shape->crop, source = rect_is_empty(crop) ? area : clip_crop(crop, area);
    if (rect_is_empty(source))
        return error_set(err, -ERANGE, "crop %d,%d,%d,%d lies outside the picture of %dx%d", crop.x,
                         crop.y, crop.width, crop.height, area.width, area.height);

    int64_t numerator = 1, denominator = 1;
    if (shape->scale > 0) { /* as the decimal that was typed, so that halves round up */
        denominator = 1000000000;
        numerator = llround(shape->scale * (double)denominator);
    } else {
        if (shape->box_width > 0 && shape->box_width < source.width) {
            numerator = shape->box_width;
            denominator = source.width;
        }
        if (shape->box_height > 0 && shape->box_height * denominator < source.height * numerator) {
            numerator = shape->box_height;
            denominator = source.height;
        }
    }
    int64_t width = scale_side(source.width, numerator, denominator);
    int64_t height = scale_side(source.height, numerator, denominator);
    int status = pixels_check_size(width, height, err);
    if (status == 0)
        *out = (struct view_geometry){source, (int)width, (int)height};
    return status;
}

struct rect view_geometry_project(const struct view_geometry *geometry, struct rect part)
{
    struct rect source = geometry->source;
    part = rect_moved(rect_intersect(part, source), -source.x, -source.y);
    if (rect_is_empty(part))
        return (struct rect){0};
    int left = part.x * geometry->width / source.width;
    int top = part.y * geometry->height / source.height;
    return (struct rect){left, top,
                         divide_up((part.x + part.width) * geometry->width, source.width) - left,
                         divide_up((part.y + part.height) * geometry->height, source.height) - top};
}
