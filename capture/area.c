#include "capture/area.h"

#include <stdio.h>
#include <string.h>

bool confinement_is_set(const struct confinement *confinement)
{
    return !rect_is_empty(confinement->crop) || confinement->monitor || confinement->window;
}

struct monitor area_sole_monitor(int width, int height)
{
    return (struct monitor){"screen", {0, 0, width, height}, true};
}

const struct monitor *area_find_monitor(const struct monitor *monitors, int count, const char *name)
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

int area_of_monitor(const struct monitor *monitors, int count, const char *name, struct rect *out,
                    struct error *err)
{
    const struct monitor *found = area_find_monitor(monitors, count, name);
    if (found) {
        *out = found->place;
        return 0;
    }
    error_describe(err, "there is no monitor \"%s\"; the monitors are", name);
    for (int i = 0; i < count; i++)
        error_describe(err, "%s%s %d (%s)", err->text, i ? "," : "", i, monitors[i].name);
    return FAULT_NO_MONITOR;
}

int area_crop(struct rect *area, struct rect crop, struct error *err)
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
