#include "input/batch.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A whole number names a pixel, and so stands for its middle. A fraction is an exact place. */
static double place_on_axis(double at, int size, int source_start, int source_size)
{
    double exact = at == floor(at) ? at + 0.5 : at;
    return source_start + fmax(ceil(exact * source_size / size) - 1, 0);
}

static bool contains(struct rect rect, struct point point)
{
    return point.x >= rect.x && point.x < rect.x + rect.width && point.y >= rect.y &&
           point.y < rect.y + rect.height;
}

static int place(struct point *point, const struct batch_view *view, struct error *err)
{
    struct rect source = view->source;
    if (!contains((struct rect){0, 0, view->width, view->height}, *point))
        return error_set(err, FAULT_INVALID, "the point %g,%g is outside the view, which is %dx%d",
                         point->x, point->y, view->width, view->height);
    struct point placed = {place_on_axis(point->x, view->width, source.x, source.width),
                           place_on_axis(point->y, view->height, source.y, source.height)};
    if (!contains(view->screen, placed))
        return error_set(err, FAULT_INVALID, "the point %g,%g is off the edge of the screen",
                         point->x, point->y);
    *point = placed;
    return 0;
}

int batch_place(struct batch *batch, const struct batch_view *view, struct error *err)
{
    for (size_t i = 0; i < batch->count; i++) {
        for (size_t j = 0; j < batch->actions[i].point_count; j++) {
            if (place(&batch->actions[i].points[j], view, err) < 0)
                return batch_blame(i, FAULT_INVALID, err);
        }
    }
    return 0;
}

bool batch_only_releases(const struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->actions[i].kind != ACTION_UP || batch->actions[i].point_count)
            return false;
    }
    return batch->count > 0;
}

int batch_blame(size_t index, int code, struct error *err)
{
    return error_set(err, code, "action %zu: %s", index, err->text);
}

void batch_unblame(struct error *err)
{
    static const char first[] = "action 0: ";
    if (strncmp(err->text, first, strlen(first)) == 0)
        error_describe(err, "%s", err->text + strlen(first));
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++) {
        free(batch->actions[i].points);
        free(batch->actions[i].text);
    }
    free(batch->actions);
    batch->actions = NULL;
    batch->count = 0;
}
