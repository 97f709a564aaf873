#include "server/drafts/rate_control.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"

#define CONGESTED_S 0.25
#define MAX_BACKLOG_S 0.5
#define MAX_FRAMES 4 /* those that were skipped may have been tiny */
#define MIN_SAMPLE_PIXELS 4096

/* In seconds of the link, for which a keystroke may have to wait. */
#define LONGEST_S 1.0
#define LONGEST_BURST_S 0.5 /* under a bitrate, where a message goes all at once */
#define WHOLE_S 0.3
#define CHANGE_S 0.1
#define CONGESTED_CHANGE_S 0.02
#define PIECE_S 0.04
#define PIECE_BESIDE_VIDEO_S 0.015

/* Of the rate, while video plays. On a link, a frame is late by the time that it takes, so a fuller
 * one would add much lag for little quality. A bitrate adds none. */
#define LINK_SHARE 0.85
#define VP8_LINK_SHARE 0.8 /* of what that leaves, since its frames differ much in size */
#define BITRATE_SHARE 0.92
#define URGENT_SHARE 0.4
#define SHARPENING_SHARE 0.05
#define LEAST_VIDEO_SHARE 0.25
#define BUSY_SHARE 0.75
#define AVERAGING_S 0.5
#define MAX_DEBT_S 0.25
#define MAX_CREDIT_S 0.1
#define REPAYMENT_S 0.7

#define FRAME_GAP_US (28 * US_PER_MS) /* every other frame of 60, and each of 30 */
/* For a rough picture, if it can be close enough in that time. */
#define STILL_US (60 * US_PER_MS)
#define USUAL_INTERVAL_US (40 * US_PER_MS)
#define LONGEST_INTERVAL_US (200 * US_PER_MS)
#define FOLLOWS_US (300 * US_PER_MS)

void rate_begin_step(struct rate_control *control, const struct draft_step *step)
{
    control->last_step_us = control->step.bytes_per_s > 0 ? control->step.now_us : step->now_us;
    control->elapsed_s = fmax((double)(step->now_us - control->last_step_us) / US_PER_S, 0);
    control->step = *step;
    control->backlog_s = fmax(control->backlog_s - control->elapsed_s, 0);
    control->congested &= control->backlog_s > 0 || step_has_skipped_frames(step);
    control->exact_bytes_per_s *= exp(-control->elapsed_s / AVERAGING_S);
    control->debt_s = fmax(control->debt_s - BITRATE_SHARE * control->elapsed_s, -MAX_CREDIT_S);
}

void rate_demand(struct rate_control *control, int novel_pixels, size_t wire_bytes)
{
    const struct draft_step *step = &control->step;
    if (wire_bytes && novel_pixels >= MIN_SAMPLE_PIXELS)
        control->bytes_per_pixel = (double)wire_bytes / novel_pixels;
    double bytes = wire_bytes ? (double)wire_bytes : control->bytes_per_pixel * novel_pixels;
    if (step->rate_is_known)
        control->backlog_s = fmin(
            control->backlog_s + bytes * clamp_int(step->frames, 1, MAX_FRAMES) / step->bytes_per_s,
            MAX_BACKLOG_S);
    control->congested |= control->backlog_s > CONGESTED_S;
}

static double longest_s(const struct rate_control *control)
{
    return control->step.is_capped ? LONGEST_BURST_S : LONGEST_S;
}

static bool goes_on_changing(const struct map_tile *tile)
{
    return tile->fresh && tile->streak != 1;
}

/* The pieces of a scroll would never catch up with it, and each would cost more than its share. */
double rate_for_whole(const struct rate_control *control, const struct video_map *map)
{
    double seconds = !control->step.rate_is_known || map->played_us ? CHANGE_S
                     : video_map_any(map, goes_on_changing)         ? longest_s(control)
                                                                    : WHOLE_S;
    return seconds * control->step.bytes_per_s;
}

double rate_for_rough(const struct rate_control *control)
{
    return longest_s(control) * control->step.bytes_per_s;
}

double rate_for_photographs(const struct rate_control *control)
{
    return (control->congested ? CONGESTED_CHANGE_S : CHANGE_S) * control->step.bytes_per_s;
}

double rate_for_pieces(struct rate_control *control, bool video_plays, bool is_urgent)
{
    double rate = control->step.bytes_per_s, most = PIECE_BESIDE_VIDEO_S * rate;
    if (!video_plays) {
        control->credit_bytes = 0;
        return PIECE_S * rate;
    }
    double earned = (is_urgent ? URGENT_SHARE : SHARPENING_SHARE) * rate * control->elapsed_s;
    control->credit_bytes = fmin(control->credit_bytes + earned, fmax(earned, most));
    return fmax(control->credit_bytes, 0);
}

static void add_debt(struct rate_control *control, size_t bytes)
{
    control->debt_s = fmin(control->debt_s + (double)bytes / control->step.bytes_per_s, MAX_DEBT_S);
}

void rate_spend(struct rate_control *control, size_t exact_bytes, size_t piece_bytes)
{
    control->exact_bytes = exact_bytes;
    add_debt(control, exact_bytes);
    control->exact_bytes_per_s += (double)exact_bytes / AVERAGING_S;
    control->credit_bytes -= (double)piece_bytes;
}

bool rate_frame_follows(const struct rate_control *control)
{
    int64_t passed_us = control->frame_us + (int64_t)(control->message_s * US_PER_S);
    return control->step.now_us < passed_us + FOLLOWS_US ||
           (control->frame_us == control->last_step_us && step_has_skipped_frames(&control->step));
}

struct frame_budget rate_for_still(const struct rate_control *control)
{
    return (struct frame_budget){control->step.bytes_per_s, STILL_US};
}

static double rate_for_video(const struct rate_control *control)
{
    double rate = control->step.bytes_per_s;
    double share =
        control->step.is_capped ? BITRATE_SHARE - control->debt_s / REPAYMENT_S : LINK_SHARE;
    rate = fmax(share * rate - control->exact_bytes_per_s, LEAST_VIDEO_SHARE * rate);
    return control->codec == DRAFT_VP8 && !control->step.is_capped ? VP8_LINK_SHARE * rate : rate;
}

struct frame_budget rate_for_frame(struct rate_control *control, bool follows)
{
    const struct draft_step *step = &control->step;
    int64_t gap_us = step->now_us - control->frame_us, usual_us = control->frame_interval_us;
    control->frame_us = step->now_us;
    if (!follows) {
        control->frame_interval_us = USUAL_INTERVAL_US;
        return rate_for_still(control);
    }
    /* If the link made the gap, a larger frame would make a longer one. */
    bool link_was_busy = control->message_s * US_PER_S > BUSY_SHARE * (double)gap_us;
    gap_us = earlier_us(gap_us, link_was_busy ? USUAL_INTERVAL_US : LONGEST_INTERVAL_US);
    control->frame_interval_us = later_us(usual_us + (gap_us - usual_us) / 8, FRAME_GAP_US);
    return (struct frame_budget){rate_for_video(control), control->frame_interval_us};
}

void rate_spend_lossy(struct rate_control *control, size_t bytes)
{
    control->message_s = (double)(control->exact_bytes + bytes) / control->step.bytes_per_s;
    add_debt(control, bytes);
}

int64_t rate_next_frame_us(const struct rate_control *control)
{
    return control->frame_us ? control->frame_us + FRAME_GAP_US : 0;
}

#define TILE_BYTES 16
#define BLANK_RANK 200.0 /* the same for most, so that a page fills from the top */
#define AGE_STEP_US (50.0 * US_PER_MS)
#define AFTER_ALL_STALE 1e9

static double bytes_of(const struct map_tile *tile)
{
    if (tile->stale && !tile_has_video(tile))
        return TILE_BYTES + tile->cost.bytes -
               (tile_is_rough(tile) ? tile->cost.photograph_bytes : 0);
    double uncovered =
        1 - (double)tile->wanted.box.width * tile->wanted.box.height / (TILE_SIDE * TILE_SIDE);
    return TILE_BYTES + tile_sharpening_bytes(tile) * uncovered;
}

static double rank_of(const struct map_tile *tile, int64_t now_us)
{
    if (tile->stale)
        return fmin(bytes_of(tile), tile->blank ? BLANK_RANK : INFINITY) /
               (1 + (double)(now_us - tile->stale_us) / AGE_STEP_US);
    return tile_can_sharpen(tile) ? AFTER_ALL_STALE + !tile_is_too_rough(tile) : INFINITY;
}

struct ranked {
    double rank;
    int index;
};

static int by_rank(const void *a, const void *b)
{
    const struct ranked *first = a, *second = b;
    return first->rank == second->rank  ? first->index - second->index
           : first->rank < second->rank ? -1
                                        : 1;
}

int rate_choose_pieces(const struct video_map *map, int64_t now_us, double bytes,
                       struct tile_set *out, struct error *err)
{
    struct ranked *order = calloc((size_t)map->count, sizeof *order);
    if (!order)
        return error_no_memory(err);
    size_t count = 0;
    for (int i = 0; i < map->count; i++) {
        order[count] = (struct ranked){rank_of(&map->tiles[i], now_us), i};
        count += isfinite(order[count].rank) ? 1 : 0;
    }
    qsort(order, count, sizeof *order, by_rank);
    tile_set_fill(out, false);
    for (size_t i = 0; i < count; i++) {
        bytes -= bytes_of(&map->tiles[order[i].index]);
        bool ends_stale = map->tiles[order[i].index].stale != map->tiles[order[0].index].stale;
        if (i > 0 && (bytes < 0 || (ends_stale && isfinite(bytes))))
            break;
        out->marks[order[i].index] = 1;
    }
    free(order);
    return 0;
}
