/* Which picture the clients of one token were last given, for each of a few views. The protocol has
 * no session to keep that in. */
#pragma once

#include <stdatomic.h>

#include "server/api/view_params.h"

#define LAST_PICTURES_MAX 16

/* A zeroed struct knows of none. */
struct last_pictures {
    struct last_picture {
        struct view_params view;
        uint64_t seq;
        unsigned cancellations; /* when its call began */
    } latest_first[LAST_PICTURES_MAX];
    /* Any thread adds one when a call is cancelled. Its picture may not have arrived, so those of
     * all calls that began earlier count as unknown. */
    atomic_uint cancellations;
};

/* Its sequence number, or 0. */
uint64_t last_pictures_find(const struct last_pictures *last, const struct view_params *view);
void last_pictures_note(struct last_pictures *last, const struct last_picture *picture);
