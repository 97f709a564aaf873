#pragma once

#include "base/portable.h"

struct rect {
    int x, y, width, height;
};

PORTABLE bool rect_is_empty(struct rect rect)
{
    return rect.width <= 0 || rect.height <= 0;
}

PORTABLE bool rect_equal(struct rect a, struct rect b)
{
    return a.x == b.x && a.y == b.y && a.width == b.width && a.height == b.height;
}

/* Of zero width or height if they do not meet. x + width and y + height must fit an int. */
PORTABLE struct rect rect_intersect(struct rect a, struct rect b)
{
    struct rect both = {max_int(a.x, b.x), max_int(a.y, b.y), 0, 0};
    both.width = max_int(min_int(a.x + a.width, b.x + b.width) - both.x, 0);
    both.height = max_int(min_int(a.y + a.height, b.y + b.height) - both.y, 0);
    return both;
}

PORTABLE struct rect rect_moved(struct rect rect, int dx, int dy)
{
    rect.x += dx;
    rect.y += dy;
    return rect;
}

/* The smallest rectangle around both. Either may be empty. */
PORTABLE struct rect rect_union(struct rect a, struct rect b)
{
    if (rect_is_empty(a) || rect_is_empty(b))
        return rect_is_empty(a) ? b : a;
    struct rect either = {min_int(a.x, b.x), min_int(a.y, b.y), 0, 0};
    either.width = max_int(a.x + a.width, b.x + b.width) - either.x;
    either.height = max_int(a.y + a.height, b.y + b.height) - either.y;
    return either;
}

PORTABLE bool rect_contains(struct rect outer, struct rect inner)
{
    return rect_is_empty(inner) || rect_equal(rect_intersect(inner, outer), inner);
}
