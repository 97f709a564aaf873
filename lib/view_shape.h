/* What a request wants of a surface, and the geometry that follows from it. */
#pragma once

#include "base/error.h"
#include "base/rect.h"

#define VIEW_MAX_SCALE 4

/* A zeroed struct is the whole surface as it is. */
struct view_shape {
    struct rect crop; /* empty for none */
    double scale;     /* 0 for none; it takes precedence over the box */
    int box_width;    /* 0 for none */
    int box_height;
    bool exact; /* the box is the size, not a bound */
    bool gray;
    bool cursor;
    bool defers_cursor; /* the picture may lack it but for view_draw_cursor, which saves a copy */
};

struct view_geometry {
    struct rect source; /* in the surface */
    int width, height;
};

/* A view that needs a picture of its own anyway stays one that screenshots can share. */
static inline struct view_shape view_shape_for_stream(struct view_shape shape)
{
    bool may_scale = (shape.scale != 0 && shape.scale != 1) || shape.box_width || shape.box_height;
    shape.defers_cursor = shape.cursor && rect_is_empty(shape.crop) && !may_scale && !shape.gray;
    return shape;
}

bool view_shape_equal(const struct view_shape *a, const struct view_shape *b);

/* `area` is the part of the surface that the crop counts from and is clipped to: all of it, or a
 * monitor. FAULT_OUTSIDE if nothing is left, FAULT_TOO_LARGE if the picture would be too large. */
int view_shape_resolve(const struct view_shape *shape, struct rect area, struct view_geometry *out,
                       struct error *err);

/* The pixels of the view that a part of the surface has a share in. Empty for none. */
struct rect view_geometry_project(const struct view_geometry *geometry, struct rect part);
