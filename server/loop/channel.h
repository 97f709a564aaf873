/* Where the loop and the clients of one stream meet. Nothing queues for a client: it has a
 * position, and takes what comes after that from a short history that all share. One that is too
 * far behind for that is stuck until the loop grants it a way forward. */
#pragma once

#include <sys/types.h>

#include "server/loop/caller.h"
#include "server/loop/packet.h"

struct channel;
struct subscriber;

/* For the loop. Packets are borrowed. */

/* With `whole_pictures` every packet stands alone, so a client that is behind takes the newest. */
struct channel *channel_new(bool whole_pictures, int doorbell);
/* It must have no subscribers. */
void channel_free(struct channel *channel);

struct audience {
    unsigned forms; /* none if there are no subscribers */
    bool wants_stats;
};

struct audience channel_audience(struct channel *channel);

struct subscription {
    struct caller caller;
    enum form form;
    bool wants_stats;
    struct packet *greeting;
    struct packet *picture; /* whole, at the present position; NULL with `whole_pictures` */
};

/* NULL if memory runs out. */
struct subscriber *channel_subscribe(struct channel *channel,
                                     const struct subscription *subscription);

/* `update` leads from the present position to the higher `position`. */
void channel_publish(struct channel *channel, struct packet *update, uint64_t position);
/* For those who are up to date, until the next update. */
void channel_publish_heartbeat(struct channel *channel, struct packet *heartbeat);
void channel_publish_stats(struct channel *channel, struct packet *stats);
/* Every subscriber ends after what it can still get, and none sleeps again. */
void channel_end(struct channel *channel);

struct lag {
    uint64_t position;
    enum form form;
    size_t missed_bytes; /* SIZE_MAX if the history does not reach back so far */
};

/* Describes the subscriber that has been stuck the longest, if there is one. */
bool channel_first_stuck(struct channel *channel, struct lag *out);
/* Sends that one on with a catch-up to the present position, or with NULL through the history. */
void channel_grant(struct channel *channel, struct packet *catch_up);

/* For the subscriber's own thread. */

/* Returns a count of bytes; or 0, having put the caller to sleep; or -1 at the end. */
ssize_t subscriber_read(struct subscriber *subscriber, uint8_t *buffer, size_t capacity);
/* It must be awake. NULL is fine. */
void subscriber_close(struct subscriber *subscriber);
