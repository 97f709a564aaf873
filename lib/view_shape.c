#include "lib/view_shape.h"

#include <math.h>

#include "base/pixels.h"

bool view_shape_equal(const struct view_shape *a, const struct view_shape *b)
{
    return rect_equal(a->crop, b->crop) && a->scale == b->scale && a->box_width == b->box_width &&
           a->box_height == b->box_height && a->exact == b->exact && a->gray == b->gray &&
           a->cursor == b->cursor && a->defers_cursor == b->defers_cursor;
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

struct size {
    int64_t width, height;
};

static struct size scaled(struct rect source, int64_t numerator, int64_t denominator)
{
    return (struct size){scale_side(source.width, numerator, denominator),
                         scale_side(source.height, numerator, denominator)};
}

static bool fits(struct size size, struct size box)
{
    return size.width <= box.width && size.height <= box.height;
}

/* Rounding can make the box's width and its height both give a size that fits. The larger wins. */
static struct size fit_in_box(const struct view_shape *shape, struct rect source)
{
    struct size box = {shape->box_width ? min_int(shape->box_width, source.width) : source.width,
                       shape->box_height ? min_int(shape->box_height, source.height)
                                         : source.height};
    struct size by_width = scaled(source, box.width, source.width);
    struct size by_height = scaled(source, box.height, source.height);
    return !fits(by_width, box) || (fits(by_height, box) && fits(by_width, by_height)) ? by_height
                                                                                       : by_width;
}

static struct size size_of(const struct view_shape *shape, struct rect source)
{
    const int64_t billion = 1000000000;
    if (shape->scale > 0) /* as the decimal that was typed, so that halves round up */
        return scaled(source, llround(shape->scale * (double)billion), billion);
    if (!shape->exact || (!shape->box_width && !shape->box_height))
        return fit_in_box(shape, source);
    if (shape->box_width && shape->box_height)
        return (struct size){shape->box_width, shape->box_height};
    return shape->box_width ? scaled(source, shape->box_width, source.width)
                            : scaled(source, shape->box_height, source.height);
}

int view_shape_resolve(const struct view_shape *shape, struct rect area, struct view_geometry *out,
                       struct error *err)
{
    struct rect crop = shape->crop, source = rect_is_empty(crop) ? area : clip_crop(crop, area);
    if (rect_is_empty(source))
        return error_set(err, FAULT_OUTSIDE, "crop %d,%d,%d,%d lies outside the picture of %dx%d",
                         crop.x, crop.y, crop.width, crop.height, area.width, area.height);
    struct size size = size_of(shape, source);
    int status = pixels_check_size(size.width, size.height, err);
    if (status == 0)
        *out = (struct view_geometry){source, (int)size.width, (int)size.height};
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
