#include "capture/x11/layout.h"

#include <stdlib.h>

#include "capture/area.h"
#include "capture/x11/pointer.h"
#include "capture/x11/window_list.h"

static int describe_monitors(struct screen_layout *layout, const struct screen *screen,
                             const struct target *shown, struct error *err)
{
    for (int i = 0; i < screen->monitor_count; i++) {
        struct monitor monitor = screen->monitors[i];
        monitor.place = rect_moved(rect_intersect(monitor.place, shown->place), -shown->place.x,
                                   -shown->place.y);
        if (rect_is_empty(monitor.place))
            continue;
        if (!layout->monitors)
            layout->monitors = calloc((size_t)screen->monitor_count, sizeof monitor);
        if (!layout->monitors)
            return error_no_memory(err);
        layout->monitors[layout->monitor_count++] = monitor;
    }
    return 0;
}

/* The title and size of a window that reaches out of a confinement belong to the outside. */
static bool may_tell_of(const struct window *window, const struct target *shown)
{
    struct rect inside = rect_intersect(window->place, shown->place);
    return confinement_is_set(&shown->wanted) ? rect_equal(inside, window->place)
                                              : !rect_is_empty(inside);
}

static int describe_windows(struct screen_layout *layout, struct link *link,
                            const struct target *shown, struct error *err)
{
    struct bytes list = {0};
    int status = window_list(link, shown->wanted.window, &list, err);
    layout->windows = (struct window *)list.data;
    for (size_t i = 0; i < list.size / sizeof(struct window); i++) {
        struct window window = layout->windows[i];
        if (!may_tell_of(&window, shown))
            continue;
        window.place = rect_moved(window.place, -shown->place.x, -shown->place.y);
        layout->windows[layout->window_count++] = window;
    }
    return status;
}

int layout_describe(struct screen_layout *layout, struct link *link, const struct screen *screen,
                    const struct target *shown, struct error *err)
{
    int x, y;
    layout->has_pointer = pointer_locate(link, shown, &x, &y);
    if (layout->has_pointer) {
        layout->pointer_x = x;
        layout->pointer_y = y;
    }
    int status = shown->wanted.window ? 0 : describe_monitors(layout, screen, shown, err);
    return status < 0 ? status : describe_windows(layout, link, shown, err);
}
