/* Passes the packets of one stream from the loop to its clients. Nothing queues for a client: it
 * has a position, and takes what comes after that from a short ring that all share. One that is too
 * far behind for that sleeps until the loop sends it a catch-up. */
#pragma once

#include "codec/format.h"
#include "server/fanout/bandwidth_estimator.h"
#include "server/fanout/packet.h"
#include "server/fanout/reply_body.h"
#include "server/resources/caller.h"

struct channel;

/* These are all for the loop. Packets are borrowed. */

/* With `whole_pictures` every packet stands alone, so a client that is behind takes the newest. */
struct channel *channel_new(bool whole_pictures, int wake_fd, const struct budget *budget);
/* It must have no subscribers. */
void channel_free(struct channel *channel);

/* Whether a subscriber gets steps and events, and with which pictures. A set has these bits. */
enum step_reader {
    STEPS_NONE = 0,
    STEPS_PATCHED = 1, /* it keeps up, so they can be coded from the stream's */
    STEPS_WHOLE = 2,   /* it records within a bitrate, and so lacks the stream's exact picture */
    STEPS_BARE = 4,    /* it watches over a slow link, and gets none */
    STEPS_ANY = STEPS_PATCHED | STEPS_WHOLE | STEPS_BARE,
};

struct channel_summary {
    unsigned step_readers;
    unsigned encodings; /* of the subscribers that follow the ring */
    bool has_subscribers, wants_stats;
    bool is_backed_up; /* the recorder is far behind; it signals wake_fd once it is not */
};

struct channel_summary channel_summarize(struct channel *channel);

/* A zeroed struct is a client that takes all as fast as its socket does. */
struct pacing {
    struct estimator *estimator; /* borrowed */
    struct draft_options drafts;
};

struct subscription {
    struct caller caller;
    enum encoding encoding;
    bool wants_stats;
    enum step_reader steps;
    struct pacing pacing;
    /* For the recorder, of which a channel has at most one; else NULL. The ring keeps every update
     * until it has read it. If that is too much even so, this says why, and it catches up. */
    struct error *gap;
    struct held_picture held; /* borrowed until it has joined */
    struct packet *header;
    struct packet *picture; /* whole, at the present position; or NULL to start from nothing */
    /* In place of that, a client that resumes has the present picture but for these tiles. The
     * subscriber takes them, and is behind until it has been sent something. Else zeroed. */
    struct tile_set stale;
};

/* NULL if memory runs out. */
struct reply_body *channel_subscribe(struct channel *channel, struct subscription *subscription);

/* `update` leads from the present position to the higher `position`. */
void channel_publish(struct channel *channel, struct packet *update, uint64_t position);

enum notice_kind {
    NOTICE_HEARTBEAT, /* for those who are up to date, until the next update */
    NOTICE_STATS,     /* for those who want them */
    NOTICE_MARK,      /* for all, once they have the present picture: a catch-up does not skip it */
    NOTICE_LAST_PICTURE, /* a whole one, for those who are behind at the end */
};

void channel_notify(struct channel *channel, enum notice_kind kind, struct packet *packet);

struct step_audience {
    unsigned readers;
    bool needs_position; /* it is of use only with the present picture */
};

/* A step, its picture or an event. It keeps its place among the pictures and the marks. */
void channel_add_step_part(struct channel *channel, struct packet *packet,
                           struct step_audience audience);

/* Tells the recorder, if there is one, that pictures could not be coded. */
void channel_note_gap(struct channel *channel, const struct error *why);

/* Empties the ring, to free its memory, but for what the recorder has yet to read. */
void channel_clear_ring(struct channel *channel);
/* Every subscriber ends after what it can still get, and none sleeps again. */
void channel_end(struct channel *channel);

/* Call it once in each heartbeat interval. Those who are deferred then need a heartbeat, as a write
 * shows that a client has gone. If it has been sent nothing for a whole interval, as happens with
 * MJPEG while memory is short, its socket is asked. */
void channel_check_clients(struct channel *channel);

struct lag {
    struct subscriber *subscriber;
    uint64_t position, present;
    const struct tile_set *stale; /* if it resumes: what it lacks of the picture at `position` */
    enum encoding encoding;
    size_t missed_bytes; /* SIZE_MAX if the ring does not reach back so far */
    bool slow;           /* it took long over its last large packet */
    bool needs_heartbeat;
    int64_t date_us; /* of its last picture or heartbeat */
    struct pacing pacing;
};

/* Describes the subscriber that has been behind the longest, if there is one. With `retry`, those
 * who were deferred first join the queue again. Then call one of the next three. */
bool channel_first_behind(struct channel *channel, bool retry, struct lag *out);
/* Sends it a packet that leads to `position`, or for NULL the updates in the ring. */
void subscriber_send(struct subscriber *subscriber, struct packet *packet, uint64_t position);
/* Leaves it behind for now. `heartbeat` is sent to it meanwhile, unless that is NULL. */
void subscriber_defer(struct subscriber *subscriber, struct packet *heartbeat);
/* It leaves the ring, and gets only notices and what the encoder sends it, at position 0. It lasts
 * until the encoder is detached, even if its client leaves. */
void subscriber_attach_encoder(struct subscriber *subscriber);

/* For its encoder. Returns 1 if it has taken the last packet, which the next would otherwise
 * replace; 0 if it will signal wake_fd once it has; or -1 if it has closed. */
int subscriber_is_ready(struct subscriber *subscriber);
/* It rejoins the ring at the position that it has been sent. */
void subscriber_detach_encoder(struct subscriber *subscriber, uint64_t position);
