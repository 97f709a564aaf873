#include "server/fanout/packet_ring.h"

#define RING_MAX_BYTES ((size_t)4 << 20)

static unsigned slot_of(const struct packet_ring *ring, unsigned index)
{
    return (ring->oldest + index) % RING_LENGTH;
}

static void drop_oldest(struct packet_ring *ring)
{
    struct packet **update = &ring->steps[ring->oldest].update;
    ring->bytes -= packet_footprint(*update);
    packet_unref(update);
    ring->oldest = slot_of(ring, 1);
    ring->count--;
}

void packet_ring_clear(struct packet_ring *ring)
{
    while (ring->count)
        drop_oldest(ring);
}

void packet_ring_add(struct packet_ring *ring, struct packet *update, uint64_t position)
{
    ring->bytes += packet_footprint(update);
    while (ring->count == RING_LENGTH || (ring->count && ring->bytes > RING_MAX_BYTES))
        drop_oldest(ring);
    ring->steps[slot_of(ring, ring->count++)] =
        (struct ring_step){ring->position, position, packet_ref(update)};
    ring->position = position;
}

const struct ring_step *packet_ring_find(const struct packet_ring *ring, uint64_t position,
                                         enum form form, size_t *missed_bytes)
{
    *missed_bytes = 0;
    for (unsigned index = ring->count; index-- > 0;) {
        const struct ring_step *step = &ring->steps[slot_of(ring, index)];
        if (!step->update->sizes[form])
            break; /* nobody listened in that form at the time */
        *missed_bytes += step->update->sizes[form];
        if (step->from == position)
            return step;
    }
    *missed_bytes = SIZE_MAX;
    return NULL;
}
