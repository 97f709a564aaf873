/* The draft that lies over a decoder's exact picture. */
#pragma once

#include "base/bytes.h"
#include "base/tiles.h"
#include "codec/decode/lossy.h"

/* A zeroed struct is an empty one. */
struct overlay {
    struct bytes waiting; /* the payload of a draft whose picture message has yet to come */

    struct lossy_decoder lossy;
    struct rect area;   /* where its picture lies; empty if it has none */
    struct bytes cover; /* struct rect each: where that shows */

    struct pixels shown;     /* the two together; up to date only while there is a cover */
    struct tile_set changed; /* by the last overlay_show */
    bool covers;
};

void overlay_release(struct overlay *overlay);

/* Copies the payload of a draft message. */
int overlay_hold(struct overlay *overlay, struct byte_reader payload, struct error *err);

/* Applies any waiting draft to the exact picture that a message has just made, in which the
 * `painted` tiles are new. FAULT_CORRUPT leaves `shown` and `covers` as they were. */
int overlay_show(struct overlay *overlay, const struct pixels *exact, bool key,
                 const struct tile_set *painted, struct error *err);
