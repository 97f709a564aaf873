#include "server/scene/surfaces.h"

#include <stdlib.h>

#define IDLE_INTERVAL_US US_PER_S
#define DISK_POLL_US (2 * US_PER_MS)
#define INTERVALS_PER_FREE_GRAB 4
#define CACHE_TRIM_US (45 * US_PER_S)
#define CACHE_LIFE_US (600 * US_PER_S)

int surfaces_offline(const struct scene *scene, struct error *err)
{
    *err = source_status(scene->display.source)->error;
    return err->text[0] ? FAULT_OFFLINE
                        : error_set(err, FAULT_OFFLINE, "the source has no picture yet");
}

struct shared_surface *surfaces_hold(struct scene *scene, uint32_t window)
{
    struct shared_surface **link = &scene->root;
    while (*link && (*link)->window != window)
        link = &(*link)->next;
    if (!*link) {
        *link = calloc(1, sizeof **link);
        if (!*link)
            return NULL;
        (*link)->window = window;
        (*link)->status = surfaces_offline(scene, &(*link)->error);
    }
    (*link)->holders++;
    return *link;
}

static void drop_cache(const struct scene *scene, struct shared_surface *shared)
{
    frame_cache_release(&shared->cache, scene->engine);
    claim_release(&shared->cache_claim);
}

void surfaces_release(struct scene *scene, struct shared_surface *shared)
{
    if (--shared->holders > 0)
        return;
    struct shared_surface **link = &scene->root;
    while (*link != shared)
        link = &(*link)->next;
    *link = shared->next;
    if (shared->window != SOURCE_ROOT)
        source_forget_window(scene->display.source, shared->window);
    drop_cache(scene, shared);
    if (shared->surface.engine)
        surface_release(&shared->surface);
    free(shared);
}

bool surfaces_freshen(struct shared_surface *shared, int64_t time_us)
{
    shared->fresh_wanted_us = later_us(shared->fresh_wanted_us, time_us);
    return shared->fresh_us >= time_us;
}

bool surfaces_hurry(struct scene *scene, struct shared_surface *shared)
{
    shared->skips_cap =
        shared->surface.picture.data && source_has_changes(scene->display.source, shared->window);
    return shared->skips_cap;
}

static bool wants_fresh(const struct shared_surface *shared)
{
    return shared->fresh_wanted_us > shared->fresh_us;
}

static int64_t next_grab_us(const struct scene *scene, const struct shared_surface *shared)
{
    const struct source_status *source = source_status(scene->display.source);
    bool online = source->online;
    if (shared->awaited)
        return online && !source_has_changes(scene->display.source, shared->window) ? INT64_MAX : 0;
    /* The program waits in turn, so a recording that is behind loses nothing, not even to a
     * request. */
    if (source->keeps_every_frame && shared == scene->root &&
        source_has_changes(scene->display.source, SOURCE_ROOT))
        return scene->idle ? scene->scheduler->now_us + DISK_POLL_US : 0;
    if (wants_fresh(shared) || (online && shared->skips_cap))
        return 0;
    if (!online || shared->watchers == 0)
        return INT64_MAX;
    if (shared->status < 0)
        return shared->grabbed_us + RETRY_US;
    if (!source_has_changes(scene->display.source, shared->window))
        return INT64_MAX;
    bool rests = scene->idle && scene->interval_us < IDLE_INTERVAL_US;
    return shared->grabbed_us + (rests ? IDLE_INTERVAL_US : scene->interval_us);
}

/* Counts a grab against the cap. */
static void pace(struct scene *scene, struct shared_surface *shared, int outcome)
{
    int64_t now_us = scene->scheduler->now_us, interval_us = scene->interval_us;
    /* A sweep that found nothing must not delay the change that comes just after it. */
    if (outcome == 0 && !scene->idle && now_us >= shared->free_grab_us) {
        shared->free_grab_us = now_us + INTERVALS_PER_FREE_GRAB * interval_us;
        return;
    }
    scene->paced_us = shared->grabbed_us =
        outcome < 0 ? now_us : keep_step(shared->grabbed_us + interval_us, interval_us, now_us);
}

static int store_frame(struct scene *scene, struct shared_surface *shared,
                       const struct frame *frame)
{
    int64_t began_us = clock_now_us();
    struct surface *surface = &shared->surface;
    surface->engine = scene->engine;
    int changed = frame->yuv
                      ? surface_update_yuv(surface, frame->yuv, &shared->error)
                      : surface_update(surface, &frame->pixels, frame->damage, &shared->error);
    if (changed < 0) {
        scene_blames_engine(scene, &shared->error);
        return changed;
    }
    stats_time(scene->stats, STAGE_COMPARE, began_us);
    stats_count(scene->stats, COUNTER_CAPTURED_BYTES, frame->grabbed_bytes);
    shared->place = frame->place;
    shared->frame_count++;
    shared->frame_us = frame->time_us;
    if (changed) {
        shared->changed_us = frame->time_us;
        stats_count(scene->stats, COUNTER_FRAMES, shared == scene->root);
    }
    return changed;
}

/* Returns 1 if pixels changed, else 0. */
static int grab(struct scene *scene, struct shared_surface *shared, enum grab_mode mode)
{
    int64_t began_us = clock_now_us();
    struct frame frame;
    int status = source_grab(scene->display.source, shared->window, mode, &frame, &shared->error);
    if (status > 0) {
        stats_time(scene->stats, STAGE_GRAB, began_us);
        status = store_frame(scene, shared, &frame);
        return source_release(scene->display.source, &shared->error) < 0 ? FAULT_OFFLINE : status;
    }
    if (!source_status(scene->display.source)->online ||
        (status == 0 && !shared->surface.picture.data))
        return surfaces_offline(scene, &shared->error);
    return status;
}

static int grab_or_retry(struct scene *scene, struct shared_surface *shared, bool fresh)
{
    enum grab_mode mode = shared->awaited      ? GRAB_KNOWN
                          : shared->status < 0 ? GRAB_WHOLE
                          : fresh              ? GRAB_NOW
                                               : GRAB_KNOWN;
    int outcome = grab(scene, shared, mode);
    /* The window that closed was only cached, and X may have given its id to the one asked for. */
    if (outcome == FAULT_NO_WINDOW && shared->watchers == 0 && shared->surface.picture.data) {
        source_forget_window(scene->display.source, shared->window);
        outcome = grab(scene, shared, GRAB_WHOLE);
    }
    return outcome;
}

static void capture(struct scene *scene, struct shared_surface *shared)
{
    int64_t now_us = scene->scheduler->now_us;
    if (!source_status(scene->display.source)->online) {
        shared->status = surfaces_offline(scene, &shared->error);
        shared->fresh_us = now_us;
        shared->awaited = false;
        return;
    }
    if (scene->engine->broken || now_us < next_grab_us(scene, shared))
        return;
    bool fresh = wants_fresh(shared), is_paced = !fresh && !shared->skips_cap;
    shared->skips_cap = false;
    if (!shared->awaited)
        shared->awaited_us = fresh ? now_us : shared->fresh_us;
    int outcome = grab_or_retry(scene, shared, fresh);
    shared->awaited = outcome == FAULT_PENDING;
    if (shared->awaited)
        return;
    shared->status = outcome < 0 ? outcome : 0;
    shared->fresh_us = shared->awaited_us;
    if (is_paced)
        pace(scene, shared, outcome);
}

void surfaces_capture(struct scene *scene)
{
    for (struct shared_surface *shared = scene->root; shared; shared = shared->next)
        capture(scene, shared);
}

void surfaces_schedule(struct scene *scene)
{
    for (const struct shared_surface *shared = scene->root; shared; shared = shared->next)
        scheduler_wake_at(scene->scheduler, next_grab_us(scene, shared));
}

void surfaces_drop_engine(struct scene *scene)
{
    for (struct shared_surface *shared = scene->root; shared; shared = shared->next) {
        drop_cache(scene, shared);
        if (shared->surface.engine)
            surface_release(&shared->surface);
        shared->surface = (struct surface){0};
        shared->status = surfaces_offline(scene, &shared->error);
        shared->fresh_us = shared->awaited_us = 0;
        shared->awaited = false;
        surfaces_freshen(shared, scene->scheduler->now_us);
    }
}

void surfaces_keep_frame(struct scene *scene, struct shared_surface *shared)
{
    shared->kept_us = scene->scheduler->now_us;
}

static void update_cache(struct scene *scene, struct shared_surface *shared)
{
    struct error err;
    struct frame_cache *cache = &shared->cache;
    int64_t now_us = scene->scheduler->now_us;
    int status = frame_cache_follow_carets(cache, &shared->surface, now_us, &err);
    if (status == 0 && shared->kept_us == now_us) {
        if (budget_claim(scene->budget, &shared->cache_claim,
                         frame_cache_bytes(cache, &shared->surface.picture)))
            status = frame_cache_add(cache, &shared->surface, &err);
        else
            drop_cache(scene, shared);
    }
    if (status == 0) /* from the first picture that is kept */
        status = frame_cache_follow_carets(cache, &shared->surface, now_us, &err);
    if (status < 0)
        scene_blames_engine(scene, &err);
    cache->carets.unwatched = shared->watchers == 0;
    if (shared->cache_claim.bytes &&
        scheduler_is_due(scene->scheduler, shared->kept_us + CACHE_TRIM_US))
        frame_cache_trim(cache, scene->engine);
    if (shared->cache_claim.bytes &&
        scheduler_is_due(scene->scheduler, shared->kept_us + CACHE_LIFE_US))
        drop_cache(scene, shared);
}

void surfaces_update_caches(struct scene *scene)
{
    for (struct shared_surface *shared = scene->root; shared; shared = shared->next)
        update_cache(scene, shared);
}

bool surfaces_evict_cache(struct scene *scene)
{
    struct shared_surface *shared = scene->root ? scene->root->next : NULL;
    while (shared && !shared->cache_claim.bytes)
        shared = shared->next;
    shared = shared ? shared : scene->root;
    if (!shared || !shared->cache_claim.bytes)
        return false;
    drop_cache(scene, shared);
    return true;
}
