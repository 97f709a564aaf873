/* The part of a wait that lasts until the display's programs have stopped working. */
#pragma once

#include "server/scene/scene.h"

/* Start it zeroed. */
struct idle_wait {
    /* Its owner sets these. */
    int64_t began_us;
    bool follows_actions; /* before which idle_find_restless was called */

    /* Read these freely. */
    enum programs_state state;
    bool sees_all; /* so that their rest means that no more is to come, but for timers */

    bool is_out_of_patience;
    bool is_grabbing;     /* they have rested, and the last picture is on its way */
    int64_t rested_us;    /* when they will have rested for long enough */
    int64_t confirmed_us; /* when a close sample last found that they had */
};

/* Call it in each turn before actions, from `since_us` on, until it returns true. */
bool idle_find_restless(struct scene *scene, int64_t since_us);

/* Call these two in each turn of a wait. `pixels_us` is when the rest of the wait is done. */
void idle_follow(struct scene *scene, struct idle_wait *idle, int timeout_ms);
void idle_confirm(struct scene *scene, struct idle_wait *idle, int64_t pixels_us);

/* When the whole wait is done, or INT64_MAX if that is not known yet. */
static inline int64_t idle_done_us(const struct idle_wait *idle, int64_t pixels_us)
{
    return idle->confirmed_us >= later_us(pixels_us, idle->rested_us) ? idle->confirmed_us
                                                                      : INT64_MAX;
}
