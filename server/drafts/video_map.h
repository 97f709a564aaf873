/* What one client has of each tile: which pixels are video, which a draft covers, and what the rest
 * would cost. */
#pragma once

#include "base/bytes.h"
#include "base/clock.h"
#include "base/pixels.h"
#include "base/tiles.h"
#include "codec/engine.h"

/* How long a video must stand before it counts as being at rest. */
#define VIDEO_REST_US (140 * US_PER_MS)
/* So many changes in a row begin a video. A photograph may well be drawn in two. */
#define VIDEO_STREAK 3

/* A lossy tile is close enough if no quarter of it has a higher mean error, of 255. */
#define CLOSE_ERROR 10
#define ERROR_UNKNOWN (-1)

struct tile_change {
    bool changed;
    int novel_pixels; /* changed, and unlike both neighbours: the cost of exact coding */
    bool is_video;    /* by itself, with no help from the tiles around it */
    bool is_text;     /* much has changed, and it is flat with steep edges */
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

/* Without the notch, unless that is a part of one corner. */
struct patch patch_of(struct rect box, struct rect notch);

/* Of sending a tile exact. */
struct tile_cost {
    double bytes, photograph_bytes; /* the first includes the second */
    struct rect box;                /* outside it, the tile is all but free */
    struct patch photograph;        /* the part that lossy coding suits; perhaps empty */
};

struct map_tile {
    struct rect place;
    struct tile_change change;      /* since the client last had all of it exact */
    struct tile_change last_change; /* of its last change */
    bool fresh;                     /* it has changed in this step */
    bool stale;                     /* outside its cover, the client's pixels are out of date */
    bool repaint;                   /* within its cover, the lossy picture is */
    bool blank; /* it is stale, and shows its background instead of old pixels */
    int streak; /* like changes in a row; 0 if a scroll or a drag made the last */
    int64_t changed_us, stale_us;
    struct tile_cost cost; /* as of the last change that was not sent at once */

    struct rect seen[2]; /* video in this second, and in the one before */
    struct patch wanted; /* for video */
    struct patch rough;  /* without video: a photograph, which is sent exact only after the rest */
    struct patch cover;  /* it grows at once, and shrinks only as the exact pixels are sent */
    double quantizer, error; /* of the lossy picture there */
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

bool video_map_any(const struct video_map *map, bool (*test)(const struct map_tile *));

/* Sets the cost of each tile that is coded there. The screen has a column to its left. */
void tile_costs_read(struct video_map *map, const struct pixels *screen,
                     const struct coded_tiles *coded, size_t wire_bytes);

/* Finds the video among the fresh tiles, and covers it. It begins in a tile with that streak. */
void video_map_follow(struct video_map *map, int64_t now_us, int streak);
/* No cover is wanted any more. */
void video_map_forget(struct video_map *map);

static inline bool tile_is_covered(const struct map_tile *tile)
{
    return !rect_is_empty(tile->cover.box);
}

static inline bool tile_is_stale(const struct map_tile *tile)
{
    return tile->stale;
}

static inline bool tile_needs_repainting(const struct map_tile *tile)
{
    return tile->repaint && tile_is_covered(tile);
}

static inline bool tile_has_video(const struct map_tile *tile)
{
    return !rect_is_empty(tile->wanted.box);
}

static inline bool tile_is_rough(const struct map_tile *tile)
{
    return !tile_has_video(tile) && !rect_is_empty(tile->rough.box);
}

static inline bool tile_is_too_rough(const struct map_tile *tile)
{
    return tile_is_covered(tile) && tile->error > CLOSE_ERROR;
}

/* About what it takes to send all that is covered exact. */
double tile_sharpening_bytes(const struct map_tile *tile);

static inline bool tile_can_sharpen(const struct map_tile *tile)
{
    return !rect_equal(tile->cover.box, tile->wanted.box) ||
           !rect_equal(tile->cover.notch, tile->wanted.notch);
}

/* What a patch has of one row: at most one stretch. */
struct rect patch_row(const struct patch *patch, int y);

/* Replaces `rects` with the whole cover, as struct rect. */
int video_map_list_cover(const struct video_map *map, struct bytes *rects, struct error *err);
