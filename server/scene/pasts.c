#include "server/scene/pasts.h"

#define LIFE_US (600 * US_PER_S)

void pasts_tell(struct scene *scene, struct shared_surface *shared)
{
    shared->told_us = scene->scheduler->now_us;
}

static void keep(struct scene *scene, struct shared_surface *shared)
{
    struct error err;
    struct past *past = &shared->past;
    int64_t now_us = scene->scheduler->now_us;
    int status = past_follow_carets(past, &shared->surface, now_us, &err);
    if (status == 0 && shared->told_us == now_us) {
        if (budget_claim(scene->budget, &shared->past_claim,
                         past_bytes(past, &shared->surface.picture)))
            status = past_keep(past, &shared->surface, &err);
        else
            surfaces_drop_past(scene, shared);
    }
    if (status == 0) /* from the first picture that is kept */
        status = past_follow_carets(past, &shared->surface, now_us, &err);
    if (status < 0)
        scene_blames_engine(scene, &err);
    past->carets.unwatched = shared->watchers == 0;
    if (shared->past_claim.bytes && scheduler_is_due(scene->scheduler, shared->told_us + LIFE_US))
        surfaces_drop_past(scene, shared);
}

void pasts_keep(struct scene *scene)
{
    keep(scene, scene->root);
    for (struct shared_surface *window = scene->windows; window; window = window->next)
        keep(scene, window);
}

bool pasts_evict(struct scene *scene)
{
    struct shared_surface *shared = scene->windows;
    while (shared && !shared->past_claim.bytes)
        shared = shared->next;
    shared = shared ? shared : scene->root;
    if (!shared || !shared->past_claim.bytes)
        return false;
    surfaces_drop_past(scene, shared);
    return true;
}
