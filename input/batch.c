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

static bool may_resize(const struct action *action)
{
    return action->kind == ACTION_WINDOW || action->kind == ACTION_RESIZE;
}

void batch_select_part(struct batch *batch, size_t first)
{
    size_t end = first + (first < batch->count);
    while (end < batch->count && !batch->actions[end].target_count &&
           !may_resize(&batch->actions[end - 1]))
        end++;
    batch->first = first;
    batch->end = end;
    batch->has_more = end < batch->count;
}

int batch_check_points(const struct batch *batch, const struct batch_view *view, struct error *err)
{
    for (size_t i = batch->first; i < batch->count && !may_resize(&batch->actions[i]); i++) {
        const struct action *action = &batch->actions[i];
        for (size_t j = action->target_count; j < action->point_count; j++) {
            struct point point = action->points[j];
            if (place(&point, view, err) < 0)
                return batch_blame(i, FAULT_INVALID, err);
        }
    }
    return 0;
}

static void place_length(int *length, int size, int source_size, int source_start, int lowest)
{
    if (*length != PLACEMENT_KEEP)
        *length = (int)fmax(source_start + round((double)*length * source_size / size), lowest);
}

static void place_window(struct rect *window, const struct batch_view *view)
{
    struct rect source = view->source;
    place_length(&window->x, view->width, source.width, source.x, -INT_MAX);
    place_length(&window->y, view->height, source.height, source.y, -INT_MAX);
    place_length(&window->width, view->width, source.width, 0, 1);
    place_length(&window->height, view->height, source.height, 0, 1);
}

int batch_place(struct batch *batch, const struct batch_view *view, struct error *err)
{
    int status = batch_check_points(batch, view, err);
    for (size_t i = batch->first; i < batch->end && status == 0; i++) {
        struct action *action = &batch->actions[i];
        for (size_t j = action->target_count; j < action->point_count; j++)
            place(&action->points[j], view, err);
        if (action->kind == ACTION_WINDOW)
            place_window(&action->placement, view);
    }
    return status;
}

bool batch_has(const struct batch *batch, enum action_kind kind)
{
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->actions[i].kind == kind)
            return true;
    }
    return false;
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

static void action_free(struct action *action)
{
    for (size_t i = 0; i < action->target_count; i++)
        bytes_free(&action->targets[i].image);
    for (char **word = action->command; word && *word; word++)
        free(*word);
    free(action->targets);
    free(action->command);
    free(action->points);
    free(action->text);
}

void batch_free(struct batch *batch)
{
    for (size_t i = 0; i < batch->count; i++)
        action_free(&batch->actions[i]);
    free(batch->actions);
    batch->actions = NULL;
    batch->count = 0;
}
