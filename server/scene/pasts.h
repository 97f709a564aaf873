/* Keeps the pictures whose numbers clients have been told, for `after` and `since` to compare with.
 * It follows the carets from there. They are only a cache. */
#pragma once

#include "server/scene/surfaces.h"

/* A client is being told the surface's present number, or a wait counts from its picture. */
void surfaces_keep_frame(struct scene *scene, struct shared_surface *shared);

/* Call it once the turn's answers are on their way, and before the next capture. */
void surfaces_update_caches(struct scene *scene);

/* Makes room. Returns whether there was any to make. */
bool surfaces_evict_cache(struct scene *scene);
