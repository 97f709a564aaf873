/* Keeps the surfaces of the screen and of the followed windows up to date. */
#pragma once

#include "lib/frame_cache.h"
#include "server/scene/scene.h"

struct shared_surface {
    struct shared_surface *next;
    uint32_t window; /* or SOURCE_ROOT */
    struct surface surface;
    struct rect place; /* in the root */
    int64_t changed_us;
    uint64_t frame_count; /* from the source, changed or not */
    int64_t frame_us;     /* the time of the last */

    /* Below 0 while the surface is not to be shown: FAULT_NO_WINDOW for a closed window. */
    int status;
    struct error error;

    int holders;  /* jobs and views */
    int watchers; /* it is followed while there are any */
    int64_t grabbed_us, free_grab_us;

    int64_t fresh_us;        /* it, or its status, holds all that was drawn until then */
    int64_t fresh_wanted_us; /* the same, as somebody wants it */
    bool awaited;            /* a grab has answered "pending" */
    bool skips_cap;          /* the next capture reads any reported damage, however soon */
    int64_t awaited_us;      /* what `fresh_us` will be after it */

    struct frame_cache cache;
    struct claim cache_claim;
    int64_t kept_us;
};

/* NULL if memory runs out. */
struct shared_surface *surfaces_hold(struct scene *scene, uint32_t window);
void surfaces_release(struct scene *scene, struct shared_surface *shared);

/* Whether it holds all that was drawn until `time_us`, which has passed. If not, that is asked of
 * the source at the next capture, whatever the cap. */
bool surfaces_freshen(struct shared_surface *shared, int64_t time_us);

/* If the source has reported damage that the surface lacks, this has the next capture read it,
 * whatever the cap, and returns true. It asks the source for no new frame. */
bool surfaces_hurry(struct scene *scene, struct shared_surface *shared);

void surfaces_capture(struct scene *scene);
/* Asks for a turn when the next grab is due. Call it after the turn's last use of the source. */
void surfaces_schedule(struct scene *scene);
void surfaces_drop_engine(struct scene *scene);

/* Returns FAULT_OFFLINE, with the source's own message. */
int surfaces_offline(const struct scene *scene, struct error *err);

/* Has the present picture kept in the frame cache, for `after` and `since` to compare with. Call it
 * when a client is told the picture's number, or a wait counts from it. */
void surfaces_keep_frame(struct scene *scene, struct shared_surface *shared);

/* Call it once the turn's answers are on their way, and before the next capture. */
void surfaces_update_caches(struct scene *scene);

/* Frees one frame cache. Returns whether there was one. */
bool surfaces_evict_cache(struct scene *scene);
