/* The last few updates of a stream. A zeroed struct is empty, at position 0. */
#pragma once

#include "server/fanout/packet.h"

#define RING_LENGTH 128

struct ring_step {
    uint64_t from, to;
    struct packet *update;
};

struct packet_ring {
    uint64_t position; /* after the newest update */
    struct ring_step steps[RING_LENGTH];
    unsigned oldest, count;
    size_t bytes;
};

void packet_ring_clear(struct packet_ring *ring);

/* Takes its own reference, and lets go of the oldest updates beyond its limits. */
void packet_ring_add(struct packet_ring *ring, struct packet *update, uint64_t position);

/* The step that leaves `position`, or NULL. `missed_bytes` is its size plus that of all later
 * ones, or SIZE_MAX. */
const struct ring_step *packet_ring_find(const struct packet_ring *ring, uint64_t position,
                                         enum form form, size_t *missed_bytes);
