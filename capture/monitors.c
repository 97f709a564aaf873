#include "capture/monitors.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct monitor monitor_of_screen(int width, int height)
{
    return (struct monitor){"screen", {0, 0, width, height}, true};
}

bool monitor_is_virtual(const char *name, size_t length)
{
    static const char *const prefixes[] = {"screen", "VNC", "DUMMY"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (length >= strlen(prefixes[i]) && memcmp(name, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    }
    return false;
}

const struct monitor *monitors_find(const struct monitor *monitors, int count, const char *name)
{
    const struct monitor *numbered = NULL;
    for (int i = 0; i < count; i++) {
        if (strcmp(name, monitors[i].name) == 0)
            return &monitors[i];
        char index[16];
        snprintf(index, sizeof index, "%d", i);
        if (strcmp(name, index) == 0)
            numbered = &monitors[i];
    }
    return numbered;
}

int monitors_find_place(const struct monitor *monitors, int count, const char *name,
                        struct rect *out, struct error *err)
{
    const struct monitor *found = monitors_find(monitors, count, name);
    if (found) {
        *out = found->place;
        return 0;
    }
    char list[sizeof err->text] = "";
    for (size_t i = 0, used = 0; i < (size_t)count && used < sizeof list; i++)
        used += (size_t)snprintf(list + used, sizeof list - used, "%s %zu (%s)", i ? "," : "", i,
                                 monitors[i].name);
    return error_set(err, FAULT_NO_MONITOR, "there is no monitor \"%s\"; the monitors are%s", name,
                     list);
}

int confinement_crop(struct rect *area, struct rect crop, struct error *err)
{
    if (rect_is_empty(crop))
        return 0;
    struct rect inside = rect_intersect(crop, (struct rect){0, 0, area->width, area->height});
    if (rect_is_empty(inside))
        return error_set(err, FAULT_OUTSIDE, "--crop %d,%d,%d,%d lies outside the picture of %dx%d",
                         crop.x, crop.y, crop.width, crop.height, area->width, area->height);
    *area = rect_moved(inside, area->x, area->y);
    return 0;
}

/* A monitor along one axis. */
struct axis_span {
    int start, end; /* logical */
    int pixels;
    int *pixel_start;
};

static int next_edge(const struct axis_span *spans, int count, int after)
{
    int next = INT32_MAX;
    for (const struct axis_span *each = spans; each < spans + count; each++)
        next = min_int(next, each->start > after ? each->start
                             : each->end > after ? each->end
                                                 : next);
    return next;
}

/* Each edge goes as far as the finest monitor that reaches it has come. Returns the last. */
static int lay_out_axis(const struct axis_span *spans, int count)
{
    const struct axis_span *end = spans + count;
    int at = 0;
    double scale = 0; /* for a gap, that of the monitor before it */
    for (int edge = next_edge(spans, count, INT32_MIN), last = edge; edge != INT32_MAX;
         last = edge, edge = next_edge(spans, count, edge)) {
        int across_gap = at + (int)lround(scale * (edge - last));
        bool is_gap = true;
        for (const struct axis_span *each = spans; each < end; each++) {
            if (each->start >= edge || each->end < edge)
                continue;
            is_gap = false;
            scale = (double)each->pixels / (each->end - each->start);
            at = max_int(at, *each->pixel_start + (int)lround(scale * (edge - each->start)));
        }
        at = is_gap ? across_gap : at;
        for (const struct axis_span *each = spans; each < end; each++) {
            if (each->start == edge)
                *each->pixel_start = at;
        }
    }
    return at;
}

struct rect monitors_lay_out(struct logical_monitor *monitors, int count)
{
    struct axis_span across[MONITORS_MAX], down[MONITORS_MAX];
    for (int i = 0; i < count; i++) {
        struct rect logical = monitors[i].logical, *place = &monitors[i].physical.place;
        across[i] =
            (struct axis_span){logical.x, logical.x + logical.width, place->width, &place->x};
        down[i] =
            (struct axis_span){logical.y, logical.y + logical.height, place->height, &place->y};
    }
    return (struct rect){0, 0, lay_out_axis(across, count), lay_out_axis(down, count)};
}

int monitors_locate(const struct logical_monitor *monitors, int count, int x, int y,
                    double *logical_x, double *logical_y)
{
    /* Clients round this way or that, and both find this pixel. */
    const double inside = 0.125;
    int nearest = 0;
    for (int i = 0, least = INT32_MAX; i < count; i++) {
        struct rect place = monitors[i].physical.place;
        int own_x = clamp_int(x - place.x, 0, place.width - 1);
        int own_y = clamp_int(y - place.y, 0, place.height - 1);
        int distance = abs(x - place.x - own_x) + abs(y - place.y - own_y);
        if (distance >= least)
            continue;
        least = distance;
        nearest = i;
        *logical_x = (own_x + inside) * monitors[i].logical.width / place.width;
        *logical_y = (own_y + inside) * monitors[i].logical.height / place.height;
    }
    return nearest;
}
