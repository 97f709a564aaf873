/* A client that takes drafts and cannot keep up gets an encoder: a drafter of its own, which runs
 * on a worker at the pace of its link. It rejoins the others once that link proves fast. */
#pragma once

#include "server/drafts/drafter.h"
#include "server/feeds/feed.h"

/* They take turns on the pool's workers, so if those are too few, all get fewer frames alike. */
#define CLIENT_ENCODERS_MAX 16
#define CLIENT_ENCODERS_MAX_MB 1536 /* of the memory for views */

/* Those of one feed. Start it zeroed. */
struct client_encoders {
    struct client_encoder *list;
    int frames;       /* that the feed has gone through */
    int64_t frame_us; /* the time of the last */
    uint64_t version;
};

/* Gives that client an encoder, if there is room. */
bool encoders_add(struct client_encoders *encoders, struct feed *feed, const struct lag *lag,
                  struct client_picture picture);

/* The feed has gone on to its refreshed view. Returns whether that is a new picture. */
bool encoders_follow(struct client_encoders *encoders, const struct feed *feed, int64_t time_us);

/* Whether a client would rejoin the ring, if that were up to date. */
bool encoders_want_ring(const struct client_encoders *encoders);

/* The ring is coded up to that version of the view, and that position. */
void encoders_run(struct client_encoders *encoders, struct feed *feed, uint64_t ring_version,
                  uint64_t position);

/* The clients start again from nothing. */
void encoders_remove_all(struct client_encoders *encoders, struct feed *feed);
