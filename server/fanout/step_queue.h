/* The steps, step pictures and events that wait for one subscriber. Few clients get them, and a
 * picture can be large, so each has a queue of its own that holds nothing once it has been read. */
#pragma once

#include <sys/queue.h>

#include "server/fanout/packet.h"

struct queued_packet {
    STAILQ_ENTRY(queued_packet) next;
    struct packet *packet;
    uint64_t position;   /* of the picture that it follows */
    uint64_t marks;      /* how many it follows */
    bool needs_position; /* it is coded from that very picture */
};

struct step_queue {
    STAILQ_HEAD(, queued_packet) packets;
    size_t bytes;
    int patched_count; /* of those that need their position */
    bool has_lost;
};

void step_queue_init(struct step_queue *queue);
void step_queue_clear(struct step_queue *queue);

/* Takes its own reference. If too much is waiting, the packet is lost, and the reader is told.
 * While memory `is_tight`, far less is too much: stalled clients must not stop the others. */
void step_queue_add(struct step_queue *queue, struct queued_packet queued, bool is_tight);

/* The next packet for a reader that has that picture and so many marks, or NULL. A position of
 * UINT64_MAX is for one whose pictures are its own. */
struct packet *step_queue_take(struct step_queue *queue, uint64_t position, uint64_t marks_seen);
