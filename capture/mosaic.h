/* One upright picture of several monitors, each in its own pixels, for displays that give each
 * monitor by itself. */
#pragma once

#include "capture/panes.h"
#include "capture/raw_picture.h"

/* A zeroed struct is an empty one. */
struct mosaic {
    struct pane panes[PANES_MAX];
    int count;
    struct rect area; /* the part that the source is confined to, or all */
    struct pixels canvas;
    struct tile_set damage;
    bool damage_is_told;
};

/* Returns 1 if anything has moved, which leaves all black. After an error it has no panes. */
int mosaic_arrange(struct mosaic *mosaic, struct pane *panes, int count,
                   const struct confinement *confinement, struct error *err);
void mosaic_free(struct mosaic *mosaic);

/* `part` is in the raw picture's coordinates. With no picture, the whole pane turns black. */
void mosaic_paint(struct mosaic *mosaic, int pane, const struct raw_picture *raw, struct rect part);

/* From a pane's coordinates to the picture's. */
struct cursor mosaic_place_cursor(const struct mosaic *mosaic, int pane, struct cursor cursor);

/* Like source_grab: all that has been painted since the last call, or the `whole`. */
int mosaic_grab(struct mosaic *mosaic, bool whole, struct frame *out);

/* By a name or an index that mosaic_find_monitor finds. */
struct monitor mosaic_monitor(const struct mosaic *mosaic, const char *name);

/* Like the source's calls of these names. */
int mosaic_find_monitor(const struct mosaic *mosaic, const char *name, struct rect *out,
                        struct error *err);
int mosaic_describe(const struct mosaic *mosaic, struct screen_layout *layout, struct error *err);
