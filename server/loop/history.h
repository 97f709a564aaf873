/* The last few updates of a stream. A zeroed struct is empty, at position 0. */
#pragma once

#include "server/loop/packet.h"

#define HISTORY_LENGTH 128

struct history_step {
    uint64_t from, to;
    struct packet *update;
};

struct history {
    uint64_t position; /* after the newest update */
    struct history_step ring[HISTORY_LENGTH];
    unsigned oldest, count;
    size_t bytes;
};

void history_clear(struct history *history);

/* Takes its own reference, and lets go of the oldest updates beyond its limits. */
void history_add(struct history *history, struct packet *update, uint64_t position);

/* The step that leaves `position`, or NULL. `missed_bytes` is its size plus that of all later
 * ones, or SIZE_MAX. */
const struct history_step *history_find(const struct history *history, uint64_t position,
                                        enum form form, size_t *missed_bytes);

/* NULL if it is empty. */
const struct history_step *history_newest(const struct history *history);
