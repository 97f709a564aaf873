/* What the two sides of a channel share: the loop's in channel.c, and a client's in subscriber.c.
 */
#pragma once

#include <pthread.h>

#include "server/fanout/channel.h"
#include "server/fanout/packet_ring.h"

/* A message of which only the latest matters. */
struct notice {
    struct packet *packet;
    uint64_t number;
};

/* So many marks wait for a client that is behind. */
#define MARKS_KEPT 1024

struct kept_mark {
    struct packet *packet;
    uint64_t position; /* of the picture that it follows */
};

struct subscriber {
    struct reply_body body;
    struct channel *channel;
    struct caller caller;
    struct packet_reader reader;
    bool wants_stats;
    int64_t took_large_us; /* when it began the packet in hand, if that is a large one */
    struct pacing pacing;
    bool in_burst;
    struct packet *after_tally;

    /* Under the channel's lock. */
    struct subscriber *next; /* while it sleeps */
    struct packet *header, *granted;
    uint64_t position;   /* with `granted` counted as sent */
    uint64_t ring_until; /* the loop found the ring shorter than a catch-up to here */
    uint64_t heartbeat_seen, stats_seen, marks_seen;
    bool slow;
    bool is_private, has_left;
};

/* Oldest first. */
struct queue {
    struct subscriber *first, *last;
};

struct channel {
    pthread_mutex_t lock;
    int doorbell;
    const struct budget *budget;
    bool whole_pictures, ended;
    struct packet_ring ring;
    struct notice heartbeat, stats;
    struct kept_mark marks[MARKS_KEPT]; /* a ring */
    uint64_t mark_count;
    int listeners[FORM_COUNT], stats_listeners, private_count;
    struct subscriber *sleepers; /* up to date */
    struct queue behind, deferred;
};

static inline void queue_push(struct queue *queue, struct subscriber *subscriber)
{
    subscriber->next = NULL;
    *(queue->first ? &queue->last->next : &queue->first) = subscriber;
    queue->last = subscriber;
}

/* The step that it would take through the ring, or NULL, and the bytes from there to the present.
 */
static inline const struct ring_step *subscriber_next_step(const struct subscriber *subscriber,
                                                           size_t *missed_bytes)
{
    const struct channel *channel = subscriber->channel;
    const struct ring_step *newest = packet_ring_newest(&channel->ring);
    uint64_t from = channel->whole_pictures && newest ? newest->from : subscriber->position;
    return packet_ring_find(&channel->ring, from, subscriber->reader.form, missed_bytes);
}

void subscriber_free(struct subscriber *subscriber);
