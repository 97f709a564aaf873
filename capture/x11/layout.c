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

static bool is_covered(struct rect part, const struct window *above, const struct window *end)
{
    if (rect_is_empty(part))
        return true;
    while (above < end && rect_is_empty(rect_intersect(part, above->place)))
        above++;
    if (above == end)
        return false;
    struct rect hidden = rect_intersect(part, above->place);
    int right = hidden.x + hidden.width, bottom = hidden.y + hidden.height;
    const struct rect rest[] = {
        {part.x, part.y, part.width, hidden.y - part.y},
        {part.x, bottom, part.width, part.y + part.height - bottom},
        {part.x, hidden.y, hidden.x - part.x, hidden.height},
        {right, hidden.y, part.x + part.width - right, hidden.height},
    };
    for (size_t i = 0; i < COUNT_OF(rest); i++)
        if (!is_covered(rest[i], above + 1, end))
            return false;
    return true;
}

/* A window that reaches out of a confinement, or of which it shows nothing, belongs to the outside.
 * Those above it follow it in the list. */
static bool may_tell_of(const struct window *window, const struct window *end,
                        const struct target *shown)
{
    struct rect inside = rect_intersect(window->place, shown->place);
    if (!confinement_is_set(&shown->wanted))
        return !rect_is_empty(inside);
    return rect_equal(inside, window->place) && !is_covered(inside, window + 1, end);
}

static int describe_windows(struct screen_layout *layout, struct link *link,
                            const struct target *shown, struct error *err)
{
    struct bytes list = {0};
    int status = window_list(link, shown->wanted.window, &list, err);
    layout->windows = (struct window *)list.data;
    size_t count = list.size / sizeof(struct window);
    for (size_t i = 0; i < count; i++) {
        struct window window = layout->windows[i];
        if (!may_tell_of(&layout->windows[i], layout->windows + count, shown))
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
