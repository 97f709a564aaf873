/* Keeps track of whether the screen is blank, for a small share of the loop's time. */
#pragma once

#include "server/scene/scene.h"

/* A zeroed struct is ready. */
struct blank_watch {
    bool blank;
    uint64_t seq; /* of the picture that was checked */
    int64_t due_us;
};

void blank_follow(struct blank_watch *watch, struct scene *scene);
