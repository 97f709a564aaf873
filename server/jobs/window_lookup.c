/* Windows as targets, and as what covers other targets. */
#include "server/api/desktop_report.h"
#include "server/jobs/jobs.h"

#define OWNERS_MAX 8 /* a client can make them a circle */

const struct window *lookup_window(const struct lookup *lookup, uint32_t id)
{
    for (int i = 0; id && i < lookup->window_count; i++) {
        if (lookup->windows[i].id == id)
            return &lookup->windows[i];
    }
    return NULL;
}

bool lookup_shows_window(const struct lookup *lookup, const struct window *window)
{
    uint32_t id = lookup->job->shared->window;
    const struct window *viewed = lookup_window(lookup, id);
    if (id == SOURCE_ROOT || (viewed && window && window->is_popup && window->pid == viewed->pid))
        return true;
    for (int i = 0; window && window != viewed && i < OWNERS_MAX; i++)
        window = lookup_window(lookup, window->owner);
    return window && window == viewed;
}

static bool has_point(struct rect rect, struct point point)
{
    return rect_contains(rect, (struct rect){(int)point.x, (int)point.y, 1, 1});
}

/* The topmost window above `window` at that point, or NULL. The seat raises a viewed window. */
static const struct window *cover_at(const struct lookup *lookup, const struct window *window,
                                     struct point point)
{
    for (const struct window *above = lookup->windows + lookup->window_count;
         window && --above > window;) {
        if (!above->is_hidden && has_point(above->frame, point) &&
            lookup_shows_window(lookup, above))
            return above;
    }
    return NULL;
}

static void describe_window(const struct window *window, struct error *err)
{
    message_append(err, "%s ", window->is_popup ? "popup" : "window");
    message_append_quoted(err, window->title);
    message_append(err, " (id %u)", window->id);
}

int lookup_reach_place(const struct lookup *lookup, const struct window *window, struct rect place,
                       struct rect overlay, struct point *out, struct error *err)
{
    static const int tenths[] = {5, 3, 7, 1, 9}; /* the middle first */
    const int across = COUNT_OF(tenths);
    if (rect_is_empty(place))
        return error_set(err, FAULT_UNSUPPORTED,
                         "has no known place, since this display gives none: use an image");
    place = rect_intersect(place, lookup->view.screen);
    if (rect_is_empty(place))
        return error_set(err, FAULT_HIDDEN, "is off the edge of the screen");
    const struct window *cover = NULL;
    bool awaits_tooltip = false;
    for (int i = 0; i < across * across; i++) {
        int x = place.x + place.width * tenths[i % across] / 10,
            y = place.y + place.height * tenths[i / across] / 10;
        struct point point = {x, y};
        const struct window *above = cover_at(lookup, window, point);
        if (!above && !has_point(overlay, point)) {
            *out = point;
            return 0;
        }
        if (above && above->type == WINDOW_TYPE_TOOLTIP && !awaits_tooltip) {
            awaits_tooltip = true;
            *out = point;
        }
        cover = cover ? cover : above;
    }
    error_describe(err, "is covered by ");
    if (cover)
        describe_window(cover, err);
    else
        message_append(err, "a dialog within its window");
    return awaits_tooltip ? FAULT_RETRY : FAULT_HIDDEN;
}

static bool is_outside_view(const struct lookup *lookup, const struct window *window)
{
    const struct batch_view *view = &lookup->view;
    return !window->is_hidden && !rect_is_empty(window->place) &&
           !rect_equal(view->source, view->screen) &&
           rect_is_empty(rect_intersect(window->place, view->source));
}

static struct candidate candidate_of(const struct lookup *lookup, const struct window *window)
{
    return (struct candidate){window->place, lookup_project(lookup, window->place),
                              .window = window};
}

static int look(struct lookup *lookup, struct error *err)
{
    const char *title = lookup->target->title;
    int status = lookup_begin_list(lookup, err);
    if (status == 0 && !lookup->lists_windows && !lookup->allows_no_list)
        return error_set(err, FAULT_UNSUPPORTED, "this display does not list its windows");
    for (int i = 0; i < lookup->window_count && status == 0; i++) {
        const struct window *window = &lookup->windows[i];
        enum likeness likeness = title[0] ? text_likeness(title, window->title) : LIKE_SPELT_ALIKE;
        if (likeness == LIKE_NOT || (!lookup->ignores_view && is_outside_view(lookup, window)))
            continue;
        struct candidate candidate = candidate_of(lookup, window);
        /* Toolkits give menus and tooltips their program's name, so those come last. */
        candidate.rank = (int)likeness + window->is_popup * LIKE_NOT;
        status = lookup_add(lookup, candidate, err);
    }
    return status < 0 ? status : 1;
}

static json_t *report(struct lookup *lookup, const struct candidate *candidate)
{
    return report_window(candidate->window, candidate->shown, lookup->job->caller.has_control);
}

static void describe(const struct lookup *lookup, const struct candidate *candidate,
                     struct error *err)
{
    (void)lookup;
    describe_window(candidate->window, err);
}

static void describe_nearest(struct lookup *lookup, struct error *err)
{
    struct nearest nearest = {0};
    for (int i = lookup->window_count; i-- > 0;) {
        const struct window *window = &lookup->windows[i];
        if (!window->is_popup && window->title[0])
            nearest_consider(&nearest, candidate_of(lookup, window),
                             text_distance(lookup->target->title, window->title));
    }
    nearest_describe(&nearest, lookup, &window_lookup, err);
    if (!nearest.count)
        message_append(err, ". No window has a title");
}

static int reach(const struct lookup *lookup, const struct candidate *candidate, struct point *out,
                 struct error *err)
{
    const struct window *window = candidate->window;
    if (window->is_hidden)
        return error_set(err, FAULT_HIDDEN, "is minimised, or on another workspace");
    if (is_outside_view(lookup, window) || !lookup_shows_window(lookup, window))
        return error_set(err, FAULT_HIDDEN, "is outside the view");
    struct rect place = rect_intersect(window->content, lookup->view.source);
    return lookup_reach_place(lookup, window, rect_is_empty(place) ? window->content : place,
                              (struct rect){0}, out, err);
}

const struct lookup_ops window_lookup = {"window", "windows",        look, report,
                                         describe, describe_nearest, reach};
