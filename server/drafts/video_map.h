/* Which pixels of a picture are video, and which of those a draft covers. */
#pragma once

#include "base/bytes.h"
#include "base/clock.h"
#include "base/pixels.h"
#include "base/tiles.h"

/* How long a video must stand before it counts as being at rest. */
#define VIDEO_REST_US (140 * US_PER_MS)

struct tile_change {
    bool changed;
    int novel_pixels; /* changed, and unlike both neighbours: the cost of exact coding */
    bool is_video;    /* by itself, with no help from the tiles around it */
    struct rect box;  /* around what may be video, to the pixel; in the picture's coordinates */
};

/* Both pictures must be readable over the tile's whole square, a column to its left and a row
 * above. */
struct tile_change tile_change_measure(const struct pixels *now, const struct pixels *before, int x,
                                       int y);

/* A part of one tile: a box, less a notch at one of its corners. Either may be empty. */
struct patch {
    struct rect box, notch;
};

struct map_tile {
    struct rect place;
    struct tile_change change;      /* since the client last had all of it exact */
    struct tile_change last_change; /* of its last change */
    bool fresh;                     /* it has changed in this step */
    bool stale;                     /* outside its cover, the client's pixels are out of date */
    bool repaint;                   /* within its cover, the lossy picture is */
    int64_t changed_us, changed_before_us, stale_us;

    struct rect seen[2]; /* video in this second, and in the one before */
    struct patch wanted;
    struct patch cover; /* it grows at once, and shrinks only as the exact pixels are sent */
};

/* A zeroed struct can be freed. */
struct video_map {
    struct map_tile *tiles;
    int columns, rows, count;
    int64_t played_us; /* when video last changed */
    int64_t aged_us;
};

int video_map_init(struct video_map *map, int width, int height, struct error *err);
void video_map_free(struct video_map *map);

static inline bool video_is_playing(const struct video_map *map, int64_t now_us)
{
    return map->played_us && now_us < map->played_us + VIDEO_REST_US;
}

/* Finds the video among the fresh tiles, and covers it. A tile must have changed twice running to
 * begin a video, unless this is `eager`. */
void video_map_follow(struct video_map *map, int64_t now_us, bool eager);
/* No cover is wanted any more. */
void video_map_forget(struct video_map *map);

static inline bool tile_is_covered(const struct map_tile *tile)
{
    return !rect_is_empty(tile->cover.box);
}

static inline bool tile_can_sharpen(const struct map_tile *tile)
{
    return !rect_equal(tile->cover.box, tile->wanted.box) ||
           !rect_equal(tile->cover.notch, tile->wanted.notch);
}

/* What a patch has of one row: at most one stretch. */
struct rect patch_row(const struct patch *patch, int y);

/* Replaces `rects` with the whole cover, as struct rect. */
int video_map_list_cover(const struct video_map *map, struct bytes *rects, struct error *err);
