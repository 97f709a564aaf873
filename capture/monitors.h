/* Finds monitors by name, and lays out those of different scales in their own pixels. */
#pragma once

#include "capture/source.h"

/* The one monitor of a screen that names none. */
struct monitor monitor_of_screen(int width, int height);

/* Whether RandR's name, of that length, is one that Xvfb, Xvnc or the dummy driver gives. */
bool monitor_is_virtual(const char *name, size_t length);

/* A name wins over an index. NULL if there is none. */
const struct monitor *monitors_find(const struct monitor *monitors, int count, const char *name);

/* The place of that monitor. FAULT_NO_MONITOR lists the monitors. */
int monitors_find_place(const struct monitor *monitors, int count, const char *name,
                        struct rect *out, struct error *err);

/* Narrows `area` to `crop`, which counts from its corner. FAULT_OUTSIDE if they do not meet. */
int confinement_crop(struct rect *area, struct rect crop, struct error *err);

#define MONITORS_MAX 32

struct logical_monitor {
    struct monitor physical; /* the size of its place is given, and the corner is found */
    struct rect logical;     /* in the display's own units */
};

/* Pixels to a logical unit. */
static inline double monitor_scale(const struct logical_monitor *monitor)
{
    return (double)monitor->physical.place.width / max_int(monitor->logical.width, 1);
}

/* Monitors that touch go on touching, keep their order and never overlap, whatever their scales.
 * Returns the bounds of all, which begin at 0,0. */
struct rect monitors_lay_out(struct logical_monitor *monitors, int count);

/* Where a pixel lies, in the display's units from the corner of the monitor that is returned. A
 * pixel between monitors goes to the nearest. There must be one. */
int monitors_locate(const struct logical_monitor *monitors, int count, int x, int y,
                    double *logical_x, double *logical_y);
