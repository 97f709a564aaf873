/* Waits until a view has changed or is still, and its programs are idle, within a timeout. */
#pragma once

#include "server/scene/views.h"

/* The part of a wait that lasts until the display's programs have stopped working. */
struct idle_wait {
    int64_t began_us;
    bool follows_actions; /* before which idle_find_restless was called */

    enum programs_state state;
    bool sees_all; /* so that their rest means that no more is to come, but for timers */

    bool excuses_restless;
    bool is_grabbing;     /* they have rested, and the last picture is on its way */
    int64_t rested_us;    /* when they will have rested for long enough */
    int64_t confirmed_us; /* when a close sample last found that they had */
};

/* Call it in each turn before actions, from `since_us` on, until it returns true. */
bool idle_find_restless(struct scene *scene, int64_t since_us);

/* A zeroed struct can be released. */
struct wait {
    struct wait_options options;
    struct shared_view *view; /* with no pointer */
    int64_t began_us;
    bool expects_reaction;
    bool follows_typing;  /* its owner sets this */
    uint64_t checked_seq; /* of the surface; 0 until the first check */
    struct change_detector detector;
    bool unmatched; /* its owner keeps this up to date, if it is to wait for a match */
    struct claim claim;
    int64_t kept_still_us; /* the start of the still period whose picture has been kept */
    int hurried_grabs;
    struct idle_wait idle;
};

/* Call it when there is no window of the view's title, as `err` says. Returns an error if the time
 * is up. Otherwise it returns 0, and asks for a turn at `next_us`, the time to search again. */
int wait_for_window(struct scene *scene, const struct wait_options *options, int64_t asked_us,
                    int64_t *next_us, struct error *err);

/* Whether a wait that failed with `status` goes on with the next window of the view's title, as
 * when a splash screen gives way. To a wait for a change, the window's end is one. */
bool wait_outlives_window(const struct wait *wait, const struct view_params *params, int status);

/* Set its options first. The timeout counts from `asked_us`. */
int wait_start(struct scene *scene, struct wait *wait, struct shared_surface *shared,
               const struct view_params *params, int64_t asked_us, struct error *err);

/* Just before actions: it awaits a change from the view as it is now, for `react_ms` at most. */
int wait_expect_reaction(struct scene *scene, struct wait *wait, struct error *err);

/* `timeout_ms` and `react_ms` count from then. */
static inline void wait_count_from(struct wait *wait, int64_t time_us)
{
    wait->began_us = wait->idle.began_us = time_us;
}

/* Whether checking it now would take pixel work or a sample of processes, or end it. */
bool wait_has_work(const struct wait *wait);

/* Returns an enum wait_outcome, or an error: FAULT_TIMEOUT for a timeout that is to fail. The
 * outcome is about the present surface, so use the picture before the next capture. */
int wait_check(struct scene *scene, struct wait *wait, struct error *err);

/* Once it has an outcome. */
struct wait_report wait_report(const struct wait *wait);

void wait_drop_engine(struct scene *scene, struct wait *wait);
/* It may be started again. */
void wait_release(struct scene *scene, struct wait *wait);
