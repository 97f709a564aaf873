/* Puts one view before a judge each time that it may have changed, and keeps the time. */
#pragma once

#include "server/scene/views.h"
#include "server/values/wait_terms.h"

/* A zeroed struct can be released. */
struct wait {
    struct wait_terms terms;
    struct shared_view *view; /* with no pointer */
    int64_t began_us;
    bool expects_reaction;
    uint64_t judged_seq; /* of the surface; 0 until the first verdict */
    struct judge judge;
    bool unmatched; /* its owner keeps this up to date, if it is to wait for a match */
    struct claim claim;
};

/* It has its terms. The timeout counts from `asked_us`. */
int wait_start(struct scene *scene, struct wait *wait, struct shared_surface *shared,
               const struct view_params *params, int64_t asked_us, struct error *err);

/* Just before actions: it awaits a change from the view as it is now, for `react_ms` at most. */
int wait_expect_reaction(struct scene *scene, struct wait *wait, struct error *err);

/* `timeout_ms` and `react_ms` count from then. */
static inline void wait_count_from(struct wait *wait, int64_t time_us)
{
    wait->began_us = time_us;
}

/* Whether judging it now would take pixel work, or end it. */
bool wait_has_news(const struct wait *wait);

/* Returns an enum wait_outcome, or an error: -ETIME for a timeout that is to fail. The verdict is
 * on the surface as it stands, so use the picture before the next capture. */
int wait_judge(struct scene *scene, struct wait *wait, struct error *err);

void wait_drop_engine(struct scene *scene, struct wait *wait);
void wait_release(struct scene *scene, struct wait *wait);
