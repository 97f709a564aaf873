/* Shares a link's time among video, exact changes and sharpening, and detects congestion. */
#pragma once

#include "server/drafts/drafter.h"
#include "server/drafts/video_map.h"

/* Start it zeroed. */
struct rate_control {
    struct draft_step step;
    double elapsed_s;
    double backlog_s;         /* how far behind the link would be, had all been exact */
    bool congested;           /* from a long backlog until there is none */
    double bytes_per_pixel;   /* of the last large exact coding, for each novel pixel */
    double credit_bytes;      /* for pieces, while video plays */
    double exact_bytes_per_s; /* lately */
    int64_t video_us, video_interval_us;
};

void rate_begin_step(struct rate_control *control, const struct draft_step *step);

/* Counts a change against the link: `wire_bytes` is its exact size, or 0 if that is not known. */
void rate_demand(struct rate_control *control, int novel_pixels, size_t wire_bytes);

/* The most that a change may take and still go in one message. */
double rate_for_change(const struct rate_control *control);

/* For pieces in this step; perhaps 0. */
double rate_for_pieces(struct rate_control *control, bool video_plays, bool has_stale);
void rate_spend(struct rate_control *control, size_t exact_bytes, size_t piece_bytes);

/* Notes a lossy picture, and gives its rate. */
double rate_for_video(struct rate_control *control);

/* When the next may be. */
int64_t rate_next_video_us(const struct rate_control *control);

/* Marks tiles worth about `bytes`, and at least one if any waits. What is stale comes before what
 * can sharpen, and within each the cheap and the old come first. */
int rate_choose_pieces(const struct video_map *map, int64_t now_us, double bytes,
                       struct tile_set *out, struct error *err);
