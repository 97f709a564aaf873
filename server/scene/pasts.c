#include "server/scene/pasts.h"

#define LIFE_US (600 * US_PER_S)

void pasts_tell(struct scene *scene, struct shared_surface *shared)
{
    shared->told_us = scene->agenda->now_us;
}

static void keep(struct scene *scene, struct shared_surface *shared)
{
    struct error err;
    if (shared->told_us == scene->agenda->now_us) {
        size_t bytes = past_bytes(&shared->past, &shared->surface.picture);
        if (!budget_claim(scene->budget, &shared->past_claim, bytes))
            surfaces_drop_past(scene, shared);
        else if (past_keep(&shared->past, &shared->surface, &err) < 0)
            scene_blames_engine(scene, &err);
    }
    if (shared->past_claim.bytes && agenda_is_due(scene->agenda, shared->told_us + LIFE_US))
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
