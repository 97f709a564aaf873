/* The mouse pointer. Grabs leave it out, and no event tells of its moves. */
#pragma once

#include "base/bytes.h"
#include "capture/x11/target.h"

/* Start it zeroed. */
struct pointer {
    bool stale; /* an event says that the image has changed */
    bool withheld;
    struct cursor image; /* placed with its hotspot at 0,0 */
    struct bytes argb;
};

void pointer_watch(struct pointer *pointer, struct x11_connection *conn);

/* Gives the hotspot, counted from the target's corner. False if it is not over the target. */
bool pointer_locate(struct x11_connection *conn, const struct capture_target *target, int *x,
                    int *y);

/* A plain arrow stands in for an image that is `withheld`. */
void pointer_update_image(struct pointer *pointer, struct x11_connection *conn, bool withheld);
