/* One client of a channel, and the state that it is in. Only this folder sees it: the loop's side
 * is in channel.c, and the connection's in subscriber.c. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "server/fanout/channel.h"
#include "server/fanout/packet_ring.h"
#include "server/fanout/step_queue.h"

/* Every state has a deadline. Awake, it is the connection's timeout for a write. Asleep, it is the
 * next heartbeat; if even that cannot be sent, channel_check_clients polls its socket. */
enum subscriber_state {
    STATE_NONE,
    STATE_SENDING,         /* awake: its connection takes the packets that all share */
    STATE_PRIVATE_SENDING, /* awake: it takes those of its own encoder */
    STATE_GONE,            /* awake: its client has hung up, so its reply ends */
    STATE_CLOSED,          /* its connection is over, and an encoder may still refer to it */
    STATE_IDLE,            /* asleep, as are all that follow: it is up to date */
    STATE_PRIVATE_IDLE,    /* it waits for its own encoder */
    STATE_BEHIND,          /* it waits for the loop to find it a way forward */
    STATE_DEFERRED,        /* it is behind, and waits for its link or for memory */
    STATE_COUNT,
};

enum subscriber_event {
    ON_JOIN,
    ON_UP_TO_DATE,
    ON_BEHIND,
    ON_WAKE,
    ON_DEFER,
    ON_RETRY,
    ON_ATTACH_ENCODER,
    ON_DETACH_ENCODER,
    ON_HANG_UP,
    ON_CLOSE,
    EVENT_COUNT,
};

struct subscriber {
    struct reply_body body;
    struct channel *channel;
    struct caller caller;
    struct packet_reader reader;
    bool wants_stats;
    enum step_reader steps;
    int64_t took_large_us; /* when it began its current packet, if that is a large one */
    struct pacing pacing;
    struct error *gap;     /* NULL but for the recorder */
    uint64_t skipped_from; /* the position of its last gap */
    bool in_burst;
    struct packet *after_tally;

    /* Under the channel's lock. */
    enum subscriber_state state;
    TAILQ_ENTRY(subscriber) queued;
    int references;    /* its connection, and its encoder */
    int silent_checks; /* how often it has been checked asleep since its last packet */
    struct packet *header, *pending;
    uint64_t position;     /* with `pending` counted as sent */
    struct tile_set stale; /* as in its subscription, until it has been sent those tiles */
    uint64_t ring_until;   /* the loop found the ring shorter than a catch-up to here */
    int64_t date_us;       /* of its last picture or heartbeat */
    uint64_t heartbeat_seen, stats_seen, marks_seen;
    bool slow;
    LIST_ENTRY(subscriber) step_reader; /* unless its `steps` are none */
    struct step_queue step_queue;
};

/* A message of which only the latest matters. */
struct notice {
    struct packet *packet;
    uint64_t number;
    uint64_t position; /* of the picture that it follows */
};

/* So many marks wait for a client that is behind. */
#define MARKS_KEPT 1024

struct channel {
    pthread_mutex_t lock;
    int wake_fd;
    const struct budget *budget;
    bool whole_pictures, ended;
    struct packet_ring ring;
    struct notice heartbeat, stats, last_picture, marks[MARKS_KEPT]; /* the marks are a ring */
    uint64_t mark_count;
    int subscriber_count, ring_readers[ENCODING_COUNT], stats_readers;
    TAILQ_HEAD(, subscriber) asleep[STATE_COUNT], woken; /* oldest first */
    LIST_HEAD(, subscriber) step_readers;
};

/* The only way to change a state. The channel must be locked. */
void subscriber_transition(struct subscriber *subscriber, enum subscriber_event event);
/* Unlocks it, and then resumes the connections that transitions have woken. */
void channel_unlock(struct channel *channel);
/* Drops a reference, and unlocks the channel. */
void subscriber_release(struct subscriber *subscriber);

/* The step that it would take through the ring, or NULL, and the bytes up to the present. */
const struct ring_step *subscriber_next_step(const struct subscriber *subscriber,
                                             size_t *missed_bytes);
