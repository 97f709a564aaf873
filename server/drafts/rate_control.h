/* Shares a link's time among video, exact changes and sharpening, and detects congestion. */
#pragma once

#include "server/drafts/drafter.h"
#include "server/drafts/lossy_coder.h"

/* Start it as {.codec = codec}. */
struct rate_control {
    enum draft_codec codec;
    struct draft_step step;
    int64_t last_step_us;
    double elapsed_s;
    double backlog_s;         /* how far behind the link would be, had all been exact */
    bool congested;           /* from a long backlog until there is none */
    double bytes_per_pixel;   /* of the last large exact coding, for each novel pixel */
    double credit_bytes;      /* for pieces, while video plays */
    double exact_bytes_per_s; /* lately */
    double debt_s;            /* by which what was sent has passed its share of a bitrate */
    int64_t frame_us, frame_interval_us; /* of the last lossy frame */
    double message_s;   /* that it took of the link, with the exact tiles beside it */
    size_t exact_bytes; /* of this step */
};

void rate_begin_step(struct rate_control *control, const struct draft_step *step);

/* Counts a change against the link: `wire_bytes` is its exact size, or 0 if that is not known. */
void rate_demand(struct rate_control *control, int novel_pixels, size_t wire_bytes);

/* The most that may go in one message: of an exact change, and of a rough one. */
double rate_for_whole(const struct rate_control *control, const struct video_map *map);
double rate_for_rough(const struct rate_control *control);
/* The most that the photographs of a change may take and still go exact at once. */
double rate_for_photographs(const struct rate_control *control);

/* For pieces in this step; perhaps 0. */
double rate_for_pieces(struct rate_control *control, bool video_plays, bool is_urgent);
void rate_spend(struct rate_control *control, size_t exact_bytes, size_t piece_bytes);

/* Whether a lossy frame in this step would follow the last one closely. */
bool rate_frame_follows(const struct rate_control *control);
/* For one that does not. */
struct frame_budget rate_for_still(const struct rate_control *control);
/* Notes a lossy frame, and gives its budget. */
struct frame_budget rate_for_frame(struct rate_control *control, bool follows);
void rate_spend_lossy(struct rate_control *control, size_t bytes);

/* When the next may be. */
int64_t rate_next_frame_us(const struct rate_control *control);

/* Marks tiles worth about `bytes`, and at least one if any waits. What is stale comes first, the
 * cheap and the old before the rest; then what is too rough; and then the rest, from the top. */
int rate_choose_pieces(const struct video_map *map, int64_t now_us, double bytes,
                       struct tile_set *out, struct error *err);
