#include "server/feeds/window_watch.h"

#include <stdio.h>

#include "server/api/report.h"

#define INTERVAL_US (100 * US_PER_MS)

/* The share of the loop's time that it may take while the screen keeps changing. */
#define REST_PER_WORK 50
#define LONGEST_REST_US US_PER_S

/* A window manager has listed a window by then. */
#define LISTED_WITHIN_US US_PER_S

static json_t *list_windows(const struct screen_layout *layout)
{
    json_t *windows = json_object();
    for (int i = 0; i < layout->window_count; i++) {
        const struct window *window = &layout->windows[i];
        if (window->is_popup)
            continue;
        char name[16 + WINDOW_KEY_SIZE];
        snprintf(name, sizeof name, "%u %s", window->id, window->key);
        json_t *json = json_pack("{sI ss}", "id", (json_int_t)window->id, "title", window->title);
        json_object_update_new(json, report_rect(window->place));
        json_object_set_new(windows, name, json);
    }
    return windows;
}

/* Adds an event for each of the windows that is not among the others. */
static void add_missing(json_t *events, const char *kind, json_t *windows, const json_t *others)
{
    const char *name;
    json_t *window;
    json_object_foreach(windows, name, window)
    {
        if (json_object_get(others, name))
            continue;
        json_t *event = json_pack("{ss}", "event", kind);
        json_object_update(event, window);
        json_array_append_new(events, event);
    }
}

static bool may_have_new_windows(const struct scene *scene)
{
    int64_t changed_us = source_status(scene->display.source)->windows_changed_us;
    return !changed_us || scene->scheduler->now_us < changed_us + LISTED_WITHIN_US;
}

json_t *window_watch_check(struct window_watch *watch, struct scene *scene, bool at_once)
{
    struct source *source = scene->display.source;
    bool has_changed = scene->root->surface.seq != watch->seq;
    if (!source_status(source)->live || scene->root->status < 0 ||
        !(has_changed || watch->looks_again))
        return NULL;
    if (!(at_once && has_changed && may_have_new_windows(scene)) &&
        !scheduler_is_due(scene->scheduler, watch->due_us))
        return NULL;
    int64_t began_us = clock_now_us();
    const struct screen_layout *layout;
    json_t *windows =
        source_describe(source, &layout, &(struct error){0}) < 0 ? NULL : list_windows(layout);
    int64_t rest_us = earlier_us((clock_now_us() - began_us) * REST_PER_WORK, LONGEST_REST_US);
    watch->due_us = began_us + later_us(rest_us, INTERVAL_US);
    watch->seq = scene->root->surface.seq;
    /* A window manager may list a window only after the last of its pixels. */
    watch->looks_again = has_changed;
    if (watch->looks_again)
        scheduler_wake_at(scene->scheduler, watch->due_us);
    if (!windows)
        return NULL;
    json_t *events = watch->windows ? json_array() : NULL;
    if (events) {
        add_missing(events, "close", watch->windows, windows);
        add_missing(events, "open", windows, watch->windows);
    }
    json_decref(watch->windows);
    watch->windows = windows;
    return events;
}

void window_watch_reset(struct window_watch *watch)
{
    json_decref(watch->windows);
    *watch = (struct window_watch){0};
}
