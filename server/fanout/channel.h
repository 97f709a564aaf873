/* Where the loop and the clients of one stream meet. Nothing queues for a client: it has a
 * position, and takes what comes after that from a short ring that all share. One that is too far
 * behind for that sleeps until the loop grants it a way forward. */
#pragma once

#include "server/agenda/caller.h"
#include "server/fanout/bandwidth_estimator.h"
#include "server/fanout/packet.h"
#include "server/fanout/reply_body.h"

struct channel;

/* These are all for the loop. Packets are borrowed. */

/* With `whole_pictures` every packet stands alone, so a client that is behind takes the newest. */
struct channel *channel_new(bool whole_pictures, int doorbell, const struct budget *budget);
/* It must have no subscribers. */
void channel_free(struct channel *channel);

struct audience {
    unsigned forms; /* of the subscribers that follow the ring */
    bool has_private;
    bool wants_stats;
};

struct audience channel_audience(struct channel *channel);

/* A zeroed struct is a client that takes all as fast as its socket does. */
struct pacing {
    struct estimator *estimator; /* borrowed */
    struct draft_options drafts;
};

struct subscription {
    struct caller caller;
    enum form form;
    bool wants_stats;
    struct pacing pacing;
    struct packet *header;
    struct packet *picture; /* whole, at the present position; or NULL to start from nothing */
};

/* NULL if memory runs out. */
struct reply_body *channel_subscribe(struct channel *channel,
                                     const struct subscription *subscription);

/* `update` leads from the present position to the higher `position`. */
void channel_publish(struct channel *channel, struct packet *update, uint64_t position);
/* For those who are up to date, until the next update. */
void channel_publish_heartbeat(struct channel *channel, struct packet *heartbeat);
void channel_publish_stats(struct channel *channel, struct packet *stats);
/* For all, once they have the present picture or a later one. A catch-up does not skip it. */
void channel_publish_mark(struct channel *channel, struct packet *mark);
/* Empties the ring, to free its memory. */
void channel_clear_ring(struct channel *channel);
/* Every subscriber ends after what it can still get, and none sleeps again. */
void channel_end(struct channel *channel);

struct lag {
    uint64_t position, present;
    enum form form;
    size_t missed_bytes; /* SIZE_MAX if the ring does not reach back so far */
    bool slow;           /* it took long over its last large packet */
    struct pacing pacing;
};

/* Describes the subscriber that has been behind the longest, if there is one. Then do one of these:
 * send it on with a packet that leads to `position`, or with NULL through the ring; or defer it
 * until channel_retry_deferred. */
bool channel_first_behind(struct channel *channel, struct lag *out);
void channel_grant(struct channel *channel, struct packet *packet, uint64_t position);
void channel_defer(struct channel *channel);

void channel_retry_deferred(struct channel *channel);

/* Or make it private, with an encoder of its own: it leaves the ring, and gets only notices and
 * what is sent to it alone. It lasts until the encoder is detached, even if its client leaves. */
struct subscriber *channel_attach_encoder(struct channel *channel);

enum private_state {
    PRIVATE_READY,
    PRIVATE_BUSY, /* it rings the doorbell when that ends */
    PRIVATE_LEFT,
};

enum private_state channel_private_state(struct subscriber *subscriber);
/* A busy one loses the packet that it has yet to take. */
void channel_send_private(struct subscriber *subscriber, struct packet *packet);
/* It rejoins the ring at the position that it has been sent. */
void channel_detach_encoder(struct subscriber *subscriber, uint64_t position);
