/* One upright picture of several monitors, each in its own pixels, for displays that give each
 * monitor by itself. */
#pragma once

#include "capture/monitors.h"
#include "capture/raw_picture.h"

/* A zeroed struct is an empty one. */
struct screen_image {
    struct monitor monitors[MONITORS_MAX];
    double scales[MONITORS_MAX];
    int count;
    struct rect area; /* the part that the source is confined to, or all */
    struct pixels canvas;
    struct tile_set damage;
    bool damage_is_reported;
};

/* Returns 1 if anything has moved, which leaves all black. After an error it has no monitors. */
int screen_image_arrange(struct screen_image *image, struct logical_monitor *monitors, int count,
                         const struct confinement *confinement, struct error *err);
void screen_image_free(struct screen_image *image);

/* `part` is in the raw picture's coordinates. With no picture, the whole monitor turns black. */
void screen_image_paint(struct screen_image *image, int monitor, const struct raw_picture *raw,
                        struct rect part);

/* From a monitor's coordinates to the picture's. */
struct cursor screen_image_place_cursor(const struct screen_image *image, int monitor,
                                        struct cursor cursor);

/* Like source_grab: all that has been painted since the last call, or the `whole`. */
int screen_image_grab(struct screen_image *image, bool whole, struct frame *out);
