/* Chooses the rectangles to ask the X server for. */
#pragma once

#include "base/pixels.h"
#include "base/tiles.h"

#define MAX_BANDS ((PICTURE_MAX_SIDE + TILE_SIDE - 1) / TILE_SIDE)

/* Covers the marked tiles with bands, from top to bottom, that share no row and are at most
 * `max_height` high (a tile's height, or more). Returns how many. */
int bands_plan(const struct tile_set *tiles, int max_height, struct rect bands[MAX_BANDS]);
