/* A client that takes drafts and cannot keep up gets a tutor: a drafter of its own, which runs on a
 * worker at the pace of its link. It rejoins the others once that link proves fast. */
#pragma once

#include "server/feeds/feed.h"

/* Each may take most of a core. Past this, a slow client skips exact pictures like any other. */
#define TUTORS_MAX 4

/* Those of one feed. Start it zeroed. */
struct tutors {
    struct tutor *list;
    int frames;       /* that the feed has gone through */
    int64_t frame_us; /* the time of the last */
    uint64_t version;
};

/* Takes on the first stuck subscriber, if there is room. `version` is that of its picture, or 0. */
bool tutors_enrol(struct tutors *tutors, struct feed *feed, const struct lag *lag,
                  uint64_t version);

/* The feed has gone on to its refreshed view. Returns whether that is a new picture. */
bool tutors_follow(struct tutors *tutors, const struct feed *feed, int64_t time_us);

/* Whether a pupil would rejoin the ring, if that were up to date. */
bool tutors_want_ring(const struct tutors *tutors);

/* `ring_version` is the view's that the ring has been coded up to, and `position` the ring's own.
 */
void tutors_tend(struct tutors *tutors, struct feed *feed, uint64_t ring_version,
                 uint64_t position);

/* Whether some pupil is a recorder, which must end on an exact picture. */
bool tutors_serve_recorder(const struct tutors *tutors);

/* The pupils get that whole picture, at that position; or with NULL, start again from nothing. */
void tutors_dismiss_all(struct tutors *tutors, struct feed *feed, struct packet *picture,
                        uint64_t position);
