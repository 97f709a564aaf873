#include "input/batch.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "input/keysyms.h"

const char *const action_names[] = {"move", "click", "drag", "scroll", "type",
                                    "key",  "down",  "up",   "wait"};
const char *const button_names[] = {NULL, "left", "middle", "right", "back", "forward"};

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

/* Keys one by one can spell a password, so a character shows only in a shortcut. */
static void summarize_keys(FILE *out, const struct chord *chord)
{
    bool is_shortcut = false;
    for (int i = 0; i < chord->count; i++) {
        uint32_t keysym = chord->keysyms[i];
        char name[64] = "*";
        if (is_shortcut || !keysym_can_spell(keysym))
            keysym_name(keysym, name, sizeof name);
        fprintf(out, "%c%s", i ? '+' : ' ', name);
        is_shortcut |= keysym_makes_shortcut(keysym);
    }
}

static void summarize(FILE *out, const struct action *action)
{
    fputs(action_names[action->kind], out);
    summarize_keys(out, &action->keys);
    if (action->button > BUTTON_LEFT)
        fprintf(out, " %s", button_names[action->button]);
    if (action->count > 1)
        fprintf(out, " x%d", action->count);
    if (action->point_count > 1)
        fprintf(out, " %g,%g to", action->points[0].x, action->points[0].y);
    if (action->point_count) {
        struct point last = action->points[action->point_count - 1];
        fprintf(out, " %g,%g", last.x, last.y);
    }
    if (action->kind == ACTION_SCROLL)
        fprintf(out, " by %d,%d", action->dx, action->dy);
    if (action->kind == ACTION_WAIT)
        fprintf(out, " %d ms", action->wait_ms);
}

void batch_summarize(const struct batch *batch, char *out, size_t capacity)
{
    out[0] = '\0';
    FILE *line = fmemopen(out, capacity, "w");
    if (!line)
        return;
    for (size_t i = 0; i < batch->count; i++) {
        fputs(i ? "; " : "", line);
        summarize(line, &batch->actions[i]);
    }
    fclose(line);
    out[capacity - 1] = '\0';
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
