/* Finds the windows that have opened and closed, by listing them after the screen has changed. */
#pragma once

#include <jansson.h>

#include "server/scene/surfaces.h"

/* A zeroed struct has seen nothing. */
struct window_watch {
    json_t *windows; /* by id and key; NULL before the first look */
    uint64_t seq;    /* of the screen, at the last look */
    bool looks_again;
    int64_t due_us;
};

/* Returns the events since the last look, as an array for the caller to free; or NULL. The first
 * look has none. Unless it is `at_once`, it looks only a few times a second. */
json_t *window_watch_check(struct window_watch *watch, struct scene *scene, bool at_once);

void window_watch_reset(struct window_watch *watch);
