#include "server/scene/pasts.h"

#define LIFE_US (600 * US_PER_S)

void surfaces_keep_frame(struct scene *scene, struct shared_surface *shared)
{
    shared->kept_us = scene->scheduler->now_us;
}

static void keep(struct scene *scene, struct shared_surface *shared)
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
            surfaces_drop_cache(scene, shared);
    }
    if (status == 0) /* from the first picture that is kept */
        status = frame_cache_follow_carets(cache, &shared->surface, now_us, &err);
    if (status < 0)
        scene_blames_engine(scene, &err);
    cache->carets.unwatched = shared->watchers == 0;
    if (shared->cache_claim.bytes && scheduler_is_due(scene->scheduler, shared->kept_us + LIFE_US))
        surfaces_drop_cache(scene, shared);
}

void surfaces_update_caches(struct scene *scene)
{
    keep(scene, scene->root);
    for (struct shared_surface *window = scene->windows; window; window = window->next)
        keep(scene, window);
}

bool surfaces_evict_cache(struct scene *scene)
{
    struct shared_surface *shared = scene->windows;
    while (shared && !shared->cache_claim.bytes)
        shared = shared->next;
    shared = shared ? shared : scene->root;
    if (!shared || !shared->cache_claim.bytes)
        return false;
    surfaces_drop_cache(scene, shared);
    return true;
}
