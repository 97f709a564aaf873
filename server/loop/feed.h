/* One view as one kind of stream at one rate, coded once for all its clients. */
#pragma once

#include "lib/view_stream.h"
#include "server/loop/channel.h"
#include "server/loop/views.h"

#define CATCH_UPS_KEPT 8

struct feed;

struct feed_ops {
    bool whole_pictures;
    int64_t beat_interval_us;

    /* Moves on to the picture of the refreshed view. Returns 1 if that is a new one, else 0. */
    int (*advance)(struct loop_state *state, struct feed *feed, struct error *err);
    /* The rest of a turn's work. */
    int (*tend)(struct loop_state *state, struct feed *feed, struct error *err);
    /* Sends something even if nothing changed: only a write shows that a client has gone. */
    void (*beat)(struct loop_state *state, struct feed *feed);
    /* Fills in the greeting and the picture, as references for the caller. */
    int (*welcome)(struct loop_state *state, struct feed *feed, struct subscription *subscription,
                   struct error *err);
    /* Frees all that it holds. The next advance starts afresh. */
    void (*reset)(struct loop_state *state, struct feed *feed);
};

extern const struct feed_ops tile_feed_ops, mjpeg_feed_ops;

struct catch_up {
    uint64_t from;
    struct packet *packet;
    int64_t expires_us;
};

struct feed {
    struct feed *next;
    const struct feed_ops *ops;
    struct shared_view *view; /* NULL once it has ended */
    double fps;
    int quality;
    struct channel *channel;
    struct audience audience; /* as of this turn */
    struct replay *replay;    /* that it records for, or NULL */

    enum stream_state condition;
    struct error reason; /* empty while it is online */
    int64_t picture_due_us, beat_due_us, stats_due_us;

    bool leads;      /* in this turn */
    uint64_t round;  /* the next that it may run in */
    uint64_t seq;    /* of its surface, when it last ran */
    int64_t cost_us; /* of the last run that found the surface changed */

    struct {
        struct view_stream stream;
        size_t claimed_bytes;
        struct catch_up catch_ups[CATCH_UPS_KEPT];
        unsigned catch_ups_made;
        enum stream_state recorded_condition;
    } tiles;
    struct {
        uint64_t version;
        struct picture_file *unsent;
        struct packet *part;
    } mjpeg;
};
