/* The last few updates of a stream. A zeroed struct is empty, at position 0. */
#pragma once

#include "server/fanout/packet.h"

#define RING_LENGTH 128    /* the usual limit */
#define RING_CAPACITY 4096 /* with updates that are pinned */

struct ring_step {
    uint64_t from, to;
    struct packet *update;
};

struct packet_ring {
    uint64_t position; /* after the newest update */
    struct ring_step steps[RING_CAPACITY];
    unsigned oldest, count;
    size_t bytes;
    /* If not 0, the updates from here on stay beyond the usual limits, as far as they can. */
    uint64_t pinned;
};

/* Drops all that is not pinned. */
void packet_ring_clear(struct packet_ring *ring);

/* Takes its own reference, and drops the oldest updates beyond its limits. */
void packet_ring_add(struct packet_ring *ring, struct packet *update, uint64_t position);

/* Moves the pin, and drops what the limits then allow. */
void packet_ring_pin(struct packet_ring *ring, uint64_t position);

/* Whether so much is pinned that updates should come more slowly. */
bool packet_ring_is_backed_up(const struct packet_ring *ring);

/* The step that leaves `position`, or NULL. `missed_bytes` is its size plus that of all later
 * ones, or SIZE_MAX. */
const struct ring_step *packet_ring_find(const struct packet_ring *ring, uint64_t position,
                                         enum encoding encoding, size_t *missed_bytes);
