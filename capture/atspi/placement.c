#include "capture/atspi/placement.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A misfit is in pixels. */
#define MISFIT_MAX 96
#define MISFIT_OF_TITLE 24
#define MISFIT_OF_SCALING 2

struct rect placement_map(const struct placement *placement, struct rect box)
{
    double scale = placement->scale;
    return (struct rect){(int)lround(box.x * scale + placement->dx),
                         (int)lround(box.y * scale + placement->dy), (int)lround(box.width * scale),
                         (int)lround(box.height * scale)};
}

static double scale_between(enum toolkit toolkit, struct rect box, struct rect outline)
{
    double scale = fmin((double)outline.width / box.width, (double)outline.height / box.height);
    if (toolkit == TOOLKIT_GTK3 || toolkit == TOOLKIT_GTK4)
        return fmax(1, fmin(floor(scale + 0.1), 4));
    /* A window that is being resized has another shape than its box. */
    double step = fmin(round(scale * 20) / 20, 4), slack = ROUNDING_PIXELS * scale;
    bool fits = fabs(outline.width - box.width * step) <= slack &&
                fabs(outline.height - box.height * step) <= slack;
    return fits && step >= 0.5 ? step : 1;
}

/* Lays the box over the middle of `outline`, and returns how badly it fits. */
static double fit_outline(const struct application *application, struct rect outline,
                          struct placement *placement)
{
    struct rect box = placement->node->box;
    double scale = placement->scale = scale_between(application->toolkit, box, outline);
    double spare_width = outline.width - box.width * scale;
    double spare_height = outline.height - box.height * scale;
    placement->dx = outline.x + floor(spare_width / 2 + 0.5) - box.x * scale;
    placement->dy = outline.y + floor(spare_height / 2 + 0.5) - box.y * scale;
    double misfit = (fabs(spare_width) + fabs(spare_height)) / scale;
    if (application->toolkit == TOOLKIT_GTK4)
        return misfit;
    /* Some scale the places on the screen too, and some only those within the window. */
    double x = outline.x, y = outline.y;
    double distance =
        fmin(fabs(x - box.x * scale) + fabs(y - box.y * scale), fabs(x - box.x) + fabs(y - box.y));
    return misfit + distance + (scale == 1 ? 0 : MISFIT_OF_SCALING);
}

static bool has_title(const struct node *node, const struct window *window)
{
    return node->name && *window->title &&
           strncmp(node->name, window->title, strlen(window->title)) == 0;
}

static double fit(const struct application *application, struct placement *placement)
{
    const struct window *window = placement->window;
    const struct rect outlines[] = {window->content, window->place, window->frame};
    double best = INFINITY;
    for (size_t i = 0; i < COUNT_OF(outlines); i++) {
        struct placement tried = *placement;
        double misfit = fit_outline(application, outlines[i], &tried);
        if (!rect_is_empty(outlines[i]) && misfit < best) {
            best = misfit;
            *placement = tried;
        }
    }
    /* GTK 4 has no place to tell two like windows apart by, but the focus may. */
    best += node_is(placement->node, STATE_ACTIVE) != window->is_focused ? 0.5 : 0;
    return has_title(placement->node, window) ? fmin(best, MISFIT_MAX) : best + MISFIT_OF_TITLE;
}

static bool is_taken(const struct placement *placements, int count, const struct placement *tried)
{
    for (int i = 0; i < count; i++) {
        if (placements[i].node == tried->node || placements[i].window == tried->window)
            return true;
    }
    return false;
}

/* Finds the best pair that is left, as out[count]. */
static bool match_next(const struct application *application, const struct screen_report *screen,
                       struct node_list tops, struct placement *out, int count)
{
    double best = INFINITY;
    for (int t = 0; t < tops.count; t++) {
        for (int w = 0; w < screen->window_count; w++) {
            struct placement tried = {tops.items[t], &screen->windows[w]};
            if (tried.window->pid != application->pid || rect_is_empty(tried.node->box) ||
                is_taken(out, count, &tried))
                continue;
            double misfit = fit(application, &tried);
            if (misfit > MISFIT_MAX || misfit > best)
                continue;
            /* Objects are listed in the order of their making, and X numbers windows so. */
            if (misfit < best ||
                (tried.node == out[count].node && tried.window->id < out[count].window->id))
                out[count] = tried;
            best = misfit;
        }
    }
    return best <= MISFIT_MAX;
}

static int match_by_title(const struct screen_report *screen, struct node_list tops,
                          struct placement *out)
{
    for (int t = 0; t < tops.count; t++) {
        out[t] = (struct placement){tops.items[t], NULL, 1};
        for (int w = 0; w < screen->window_count && !out[t].window; w++) {
            struct placement tried = {tops.items[t], &screen->windows[w], 1};
            if (has_title(tried.node, tried.window) && !is_taken(out, t, &tried))
                out[t] = tried;
        }
    }
    return tops.count;
}

int placements_match(const struct application *application, const struct screen_report *screen,
                     struct node_list tops, struct placement *out)
{
    if (!screen->has_places)
        return match_by_title(screen, tops, out);
    int count = 0;
    while (count < tops.count && match_next(application, screen, tops, out, count))
        count++;
    return count;
}

const struct window *popup_holding(const struct screen_report *screen, pid_t pid, struct rect place)
{
    for (int i = screen->window_count - 1; i >= 0; i--) {
        const struct window *window = &screen->windows[i];
        struct rect held = rect_intersect(place, window->place);
        if (window->pid == pid && window->is_popup && window->type != WINDOW_TYPE_TOOLTIP &&
            2.0 * held.width * held.height > (double)place.width * place.height)
            return window;
    }
    return NULL;
}

const struct window *popup_of_size(const struct screen_report *screen, pid_t pid, struct rect place,
                                   uint32_t below, int slack)
{
    const struct window *found = NULL;
    for (int i = screen->window_count - 1; i >= 0 && screen->windows[i].id != below; i--) {
        const struct window *window = &screen->windows[i];
        int wider = window->place.width - place.width, higher = window->place.height - place.height;
        if (window->pid == pid && window->is_popup && min_int(wider, higher) >= 0 &&
            max_int(wider, higher) <= slack)
            found = window;
    }
    return found;
}
