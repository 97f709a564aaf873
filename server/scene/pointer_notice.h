/* Tells the people in control what the pointer looks like, so that their browsers can draw it. */
#pragma once

#include "base/pixels.h"
#include "server/resources/notices.h"
#include "server/resources/scheduler.h"

/* A zeroed struct has posted nothing. */
struct pointer_notice {
    bool is_posted;
    uint64_t shape;  /* the last that was posted */
    int64_t paid_us; /* when the posts so far would have passed at the allowed rate */
};

/* Posts the cursor's shape if that is new, now or in a later turn. The notice has a "shape" of
 * "unknown", "hidden" or "image". An image has a "png" in base64, and its hotspot as "x" and "y".
 */
void pointer_notice_update(struct pointer_notice *notice, const struct cursor *cursor,
                           struct notices *notices, struct scheduler *scheduler);
