/* Chooses the tiles that are sent next, when not all that is owed can go at once. */
#pragma once

#include "server/drafts/film_map.h"

/* Marks tiles worth about `bytes`, and at least one if any waits. What is owed comes before what
 * can sharpen, and within each the cheap and the old come first. */
int pieces_choose(const struct film_map *map, int64_t now_us, double bytes, struct tile_set *out,
                  struct error *err);
