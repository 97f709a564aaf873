/* Puts one view before a judge each time that it may have changed, and keeps the time. */
#pragma once

#include "server/scene/views.h"
#include "server/values/wait_terms.h"

/* A zeroed struct can be released. */
struct wait {
    struct wait_terms terms;
    struct shared_view *view; /* with no pointer */
    int64_t deadline_us;
    uint64_t judged_seq; /* of the surface; 0 until the first verdict */
    struct judge judge;
    bool unmatched; /* its owner keeps this up to date, if it is to wait for a match */
    struct claim claim;
};

/* It has its terms. The timeout counts from `asked_us`. */
int wait_start(struct scene *scene, struct wait *wait, struct shared_surface *shared,
               const struct view_params *params, int64_t asked_us, struct error *err);

/* Whether judging it now would take pixel work, or end it. */
bool wait_has_news(const struct wait *wait);

/* Returns an enum wait_outcome, or an error: -ETIME for a timeout that is to fail. The verdict is
 * on the surface as it stands, so use the picture before the next capture. */
int wait_judge(struct scene *scene, struct wait *wait, struct error *err);

void wait_drop_engine(struct scene *scene, struct wait *wait);
void wait_release(struct scene *scene, struct wait *wait);
