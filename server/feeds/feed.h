/* One view as one kind of stream at one rate, coded once for all its clients. */
#pragma once

#include "server/fanout/channel.h"
#include "server/fanout/replay.h"
#include "server/feeds/timeline.h"
#include "server/resources/pool.h"
#include "server/scene/views.h"

/* The state of this folder. */
struct feeds {
    struct scene *scene;
    struct pool *pool; /* apart from that of the jobs, so that neither waits for the other */
    struct packer packer;
    struct feed *list; /* oldest first */
    int encoder_count;
    uint64_t round;         /* each feed that does not lead runs once in a round */
    struct replay *replay;  /* NULL without --history */
    int64_t date_offset_us; /* of the wall clock, as the clients know it */
    struct timeline timeline;
};

/* The first member of each kind's own struct. */
struct feed {
    struct feed *next;
    const struct feed_kind *kind;
    struct feeds *feeds;
    struct shared_view *view; /* NULL once it has ended */
    double fps;
    int quality; /* these two are of MJPEG */
    bool has_lengths;
    struct replay *replay; /* that it records for, or NULL */
    struct channel *channel;
    struct channel_summary clients; /* as of this turn */
    unsigned own_encodings;         /* what it needs even with no clients */

    int status;          /* below 0 while it has no picture to give */
    struct error reason; /* empty while it is online */
    bool ends;           /* the next heartbeat is its last */
    int64_t picture_due_us, heartbeat_due_us, stats_due_us, check_due_us;
    int64_t stamped_us;     /* the latest time in any of its messages */
    uint64_t coded_version; /* of the view, at the present position of its channel; or 0 */

    /* The whole picture that slow readers share while memory is short. */
    struct {
        struct packet *packet;
        uint64_t position;
        int64_t made_us;
    } shared_key;

    bool leads;      /* in this turn */
    uint64_t round;  /* the next that it may run in */
    uint64_t seq;    /* of its surface, when it last ran */
    int64_t cost_us; /* of the last run that found the surface changed */
};

struct feed_kind {
    size_t size; /* of its struct, which starts zeroed */
    bool whole_pictures;
    int64_t heartbeat_interval_us;

    /* Moves on to the picture of the refreshed view. Returns 1 if that is a new one, else 0. */
    int (*advance)(struct feed *feed, int64_t time_us, struct error *err);
    /* The rest of a turn's work, or NULL. */
    int (*poll)(struct feed *feed, struct error *err);
    /* Lends what leads from that position to the present: from 0, a whole picture. It is NULL if
     * the feed has no picture. */
    int (*catch_up)(struct feed *feed, uint64_t from, enum encoding encoding, struct packet **out,
                    struct error *err);
    /* The same for a client with stale tiles, but as a reference. NULL if prepare_join makes none.
     */
    int (*resume)(struct feed *feed, const struct lag *lag, struct packet **out, struct error *err);
    /* Gives a client that is behind an encoder of its own, if it can. NULL for never. */
    bool (*add_encoder)(struct feed *feed, const struct lag *lag);
    /* Sends something even if nothing changed: only a write shows that a client has gone. */
    void (*heartbeat)(struct feed *feed);
    /* Passes a mark on. NULL for a kind that has none. */
    void (*mark)(struct feed *feed, struct packet *mark);
    /* Passes a step, its picture or an event on. Such a kind has no step readers either. */
    void (*add_step_part)(struct feed *feed, struct packet *packet, struct step_audience audience);
    /* Fills in the header, and the picture or the stale tiles, for the caller to free. */
    int (*prepare_join)(struct feed *feed, struct subscription *subscription, struct error *err);
    /* Frees all that it holds. The next advance starts afresh. */
    void (*reset)(struct feed *feed);
};

/* A turn's work: its picture, its clients that are behind, its heartbeat and its statistics. */
void feed_run(struct feed *feed);

/* Moves on to the view's present picture, if its rate allows. Returns whether it has that now. */
bool feed_show_present(struct feed *feed);

/* Takes in a new client. The subscription has its caller, encoding and options. */
int feed_admit(struct feed *feed, struct subscription subscription, struct reply_body **out,
               struct error *err);

/* A heartbeat that says how it is now. NULL if memory runs out. */
struct packet *feed_heartbeat(struct feed *feed);

/* Tells the clients, if the status has changed or a heartbeat is due. */
void feed_announce(struct feed *feed, int status, const struct error *reason);

/* Ends its clients' streams, and releases all but its channel. A second call is harmless. */
void feed_end(struct feed *feed);

/* Tells its clients and its replay that the wall clock has been set. */
void feed_change_clock(struct feed *feed, int64_t old_offset_us);
