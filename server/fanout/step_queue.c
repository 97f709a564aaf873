#include "server/fanout/step_queue.h"

#include <stdlib.h>

#define QUEUE_MAX_BYTES ((size_t)64 << 20)
#define TIGHT_QUEUE_MAX_BYTES ((size_t)64 << 10)

void step_queue_init(struct step_queue *queue)
{
    *queue = (struct step_queue){0};
    STAILQ_INIT(&queue->packets);
}

/* The caller gets its reference. */
static struct packet *remove_first(struct step_queue *queue)
{
    struct queued_packet *first = STAILQ_FIRST(&queue->packets);
    struct packet *packet = first->packet;
    STAILQ_REMOVE_HEAD(&queue->packets, next);
    queue->bytes -= packet_footprint(packet);
    queue->patched_count -= first->needs_position;
    free(first);
    return packet;
}

static void drop_first(struct step_queue *queue)
{
    struct packet *packet = remove_first(queue);
    packet_unref(&packet);
}

void step_queue_clear(struct step_queue *queue)
{
    while (!STAILQ_EMPTY(&queue->packets))
        drop_first(queue);
}

void step_queue_add(struct step_queue *queue, struct queued_packet queued, bool is_tight)
{
    size_t max_bytes = is_tight ? TIGHT_QUEUE_MAX_BYTES : QUEUE_MAX_BYTES;
    struct queued_packet *own = queue->bytes < max_bytes ? malloc(sizeof *own) : NULL;
    if (!own) {
        queue->has_lost = true;
        return;
    }
    *own = queued;
    queue->bytes += packet_footprint(packet_ref(own->packet));
    queue->patched_count += own->needs_position;
    STAILQ_INSERT_TAIL(&queue->packets, own, next);
}

struct packet *step_queue_take(struct step_queue *queue, uint64_t position, uint64_t marks_seen)
{
    for (const struct queued_packet *first; (first = STAILQ_FIRST(&queue->packets));) {
        if (first->position > position || first->marks > marks_seen)
            return NULL;
        if (!first->needs_position || first->position == position)
            return remove_first(queue);
        drop_first(queue);
        queue->has_lost = true;
    }
    if (!queue->has_lost)
        return NULL;
    queue->has_lost = false;
    return packet_of_loss("steps or their pictures are missing, as the stream was read too slowly");
}
