#include "server/fanout/packet_ring.h"

#define USUAL_BYTES ((size_t)4 << 20)
#define BACKED_UP_BYTES ((size_t)16 << 20)
#define PINNED_MAX_BYTES ((size_t)192 << 20)

static unsigned slot_of(const struct packet_ring *ring, unsigned index)
{
    return (ring->oldest + index) % RING_CAPACITY;
}

static void drop_oldest(struct packet_ring *ring)
{
    struct packet **update = &ring->steps[ring->oldest].update;
    ring->bytes -= packet_footprint(*update);
    packet_unref(update);
    ring->oldest = slot_of(ring, 1);
    ring->count--;
}

static bool oldest_is_pinned(const struct packet_ring *ring)
{
    return ring->pinned && ring->steps[ring->oldest].from >= ring->pinned;
}

/* The newest always stays. */
static void trim(struct packet_ring *ring)
{
    while (ring->count > 1) {
        bool is_over = oldest_is_pinned(ring)
                           ? ring->count == RING_CAPACITY || ring->bytes > PINNED_MAX_BYTES
                           : ring->count > RING_LENGTH || ring->bytes > USUAL_BYTES;
        if (!is_over)
            return;
        drop_oldest(ring);
    }
}

void packet_ring_clear(struct packet_ring *ring)
{
    while (ring->count && !oldest_is_pinned(ring))
        drop_oldest(ring);
}

void packet_ring_add(struct packet_ring *ring, struct packet *update, uint64_t position)
{
    ring->bytes += packet_footprint(update);
    ring->steps[slot_of(ring, ring->count++)] =
        (struct ring_step){ring->position, position, packet_ref(update)};
    ring->position = position;
    trim(ring);
}

void packet_ring_pin(struct packet_ring *ring, uint64_t position)
{
    ring->pinned = position;
    trim(ring);
}

bool packet_ring_is_backed_up(const struct packet_ring *ring)
{
    return ring->count > RING_LENGTH || (ring->count > 1 && ring->bytes > BACKED_UP_BYTES);
}

const struct ring_step *packet_ring_find(const struct packet_ring *ring, uint64_t position,
                                         enum encoding encoding, size_t *missed_bytes)
{
    *missed_bytes = 0;
    for (unsigned index = ring->count; index-- > 0;) {
        const struct ring_step *step = &ring->steps[slot_of(ring, index)];
        if (!step->update->sizes[encoding])
            break; /* nobody listened in that encoding at the time */
        *missed_bytes += step->update->sizes[encoding];
        if (step->from == position)
            return step;
    }
    *missed_bytes = SIZE_MAX;
    return NULL;
}
