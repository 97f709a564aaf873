/* Finds the part of a screen that a monitor's name or a crop stands for. */
#pragma once

#include "capture/source.h"

bool confinement_is_set(const struct confinement *confinement);

/* The one monitor of a screen that names none. */
struct monitor area_sole_monitor(int width, int height);

/* A name wins over an index. NULL if there is none. */
const struct monitor *area_find_monitor(const struct monitor *monitors, int count,
                                        const char *name);

/* The place of that monitor. FAULT_NO_MONITOR lists the monitors. */
int area_of_monitor(const struct monitor *monitors, int count, const char *name, struct rect *out,
                    struct error *err);

/* Narrows `area` to `crop`, which counts from its corner. FAULT_OUTSIDE if they do not meet. */
int area_crop(struct rect *area, struct rect crop, struct error *err);
