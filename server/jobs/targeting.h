/* Gets an action with targets ready: waits until each is there, or gone. The pointer's must also be
 * the only one, at rest and within reach. */
#pragma once

#include "server/jobs/lookup.h"

/* A zeroed struct is ready for an action. */
struct targeting {
    int64_t deadline_us;
    size_t found_count; /* of the action's targets */
    struct lookup lookup;

    /* Of the target in hand. The times are those of looks. */
    struct rect place;
    int64_t placed_us; /* since when it has been there; or 0 */
    bool has_moved;
    int64_t ambiguous_us; /* since when; or 0 */
    int64_t hovered_us;
    int64_t late_us; /* the first past the deadline; or 0 */
};

/* Returns 1 once the action has its points or its window, 0 to be called in a later turn, or an
 * error. FAULT_RETRY asks for the pointer to be moved to `hover` first. It waits no longer than the
 * action says, nor past `limit_us`. */
int targeting_run(struct targeting *targeting, struct job *job, struct action *action,
                  int64_t limit_us, struct point *hover, struct error *err);

/* It is then ready for another action. */
void targeting_release(struct targeting *targeting);
