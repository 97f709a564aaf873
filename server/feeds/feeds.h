/* Finds a feed for each new client, shares time among the feeds, and frees unused ones. */
#pragma once

#include "server/feeds/feed.h"

/* With --history it starts the feed that records the default view. Close it after a failure too. */
int feeds_open(struct feeds *feeds, struct scene *scene, struct error *err);
/* They must have ended, and have no clients. A zeroed struct is fine. */
void feeds_close(struct feeds *feeds);

/* The lossless stream of docs/format.md. */
extern const struct feed_kind tile_feed_kind;

/* JPEG pictures as the parts of a multipart body. */
extern const struct feed_kind mjpeg_feed_kind;

struct feed_spec {
    const struct feed_kind *kind;
    struct shared_view *view;
    double fps;
    int quality;      /* of MJPEG */
    bool has_lengths; /* its parts have a Content-Length */
};

/* Subscribes a client to the feed that suits the spec, which is made if there is none. */
int feeds_join(struct feeds *feeds, const struct feed_spec *spec, struct subscription subscription,
               struct reply_body **out, struct error *err);

/* The oldest feeds lead: they run in every turn. If there is too much work for all, the others take
 * turns in the slice. So new streams slow one another down, and hardly those that came before. */
void feeds_run_leading(struct feeds *feeds);
void feeds_run_others(struct feeds *feeds);

/* Whether the recorder is so far behind that the loop should capture less often. */
bool feeds_wait_for_disk(const struct feeds *feeds);

/* Puts a mark into every stream, and into the replay. The time is the present. */
int feeds_mark(struct feeds *feeds, int64_t time_us, const char *text, struct error *err);

/* Tells every client why, and ends its stream. */
void feeds_end(struct feeds *feeds, const struct error *reason);

void feeds_drop_engine(struct feeds *feeds);
