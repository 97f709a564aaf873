/* The pointer's image, from a display that gives it apart from the screen. */
#pragma once

#include "base/bytes.h"
#include "capture/raw_picture.h"

#define SPRITE_MAX_SIDE 512

/* A zeroed struct is one that does not show. */
struct sprite {
    struct bytes argb;
    struct cursor cursor; /* its place is for the owner to move */
};

/* `raw` has four premultiplied bytes a pixel, and its format is not read. One that is empty or too
 * large hides the pointer. */
void sprite_take(struct sprite *sprite, struct raw_picture raw, bool red_first);
