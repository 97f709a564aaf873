/* Chooses the tiles that are sent next, when not all that is stale can go at once. */
#pragma once

#include "server/drafts/video_map.h"

/* Marks tiles worth about `bytes`, and at least one if any waits. What is stale comes before what
 * can sharpen, and within each the cheap and the old come first. */
int pieces_choose(const struct video_map *map, int64_t now_us, double bytes, struct tile_set *out,
                  struct error *err);
