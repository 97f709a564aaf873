#include "server/drafts/rate_control.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"

#define CONGESTED_S 0.25
#define MAX_BACKLOG_S 0.5
#define MAX_FRAMES 4 /* those that were skipped may have been tiny */
#define MIN_SAMPLE_PIXELS 4096

/* In seconds of the link, for which a keystroke may have to wait. */
#define CHANGE_S 0.1
#define PIECE_S 0.04
#define PIECE_BESIDE_VIDEO_S 0.015

/* Of the link, while video plays. The rest drains the queue after a large frame. */
#define USED_SHARE 0.85
#define STALE_SHARE 0.4
#define SHARPENING_SHARE 0.05
#define LEAST_VIDEO_SHARE 0.25
#define AVERAGING_S 0.5

#define VIDEO_GAP_US (28 * US_PER_MS) /* every other frame of 60, and each of 30 */
#define USUAL_INTERVAL_US (40 * US_PER_MS)
#define LONGEST_INTERVAL_US (100 * US_PER_MS)

void rate_begin_step(struct rate_control *control, const struct draft_step *step)
{
    int64_t before_us = control->step.bytes_per_s > 0 ? control->step.now_us : step->now_us;
    control->elapsed_s = fmax((double)(step->now_us - before_us) / US_PER_S, 0);
    control->step = *step;
    control->backlog_s = fmax(control->backlog_s - control->elapsed_s, 0);
    control->congested &= control->backlog_s > 0;
    control->exact_bytes_per_s *= exp(-control->elapsed_s / AVERAGING_S);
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

double rate_for_change(const struct rate_control *control)
{
    return CHANGE_S * control->step.bytes_per_s;
}

double rate_for_pieces(struct rate_control *control, bool video_plays, bool has_stale)
{
    double rate = control->step.bytes_per_s, most = PIECE_BESIDE_VIDEO_S * rate;
    if (!video_plays) {
        control->credit_bytes = 0;
        return PIECE_S * rate;
    }
    double earned = (has_stale ? STALE_SHARE : SHARPENING_SHARE) * rate * control->elapsed_s;
    control->credit_bytes = fmin(control->credit_bytes + earned, most);
    return fmax(control->credit_bytes, 0);
}

void rate_spend(struct rate_control *control, size_t exact_bytes, size_t piece_bytes)
{
    control->exact_bytes_per_s += (double)exact_bytes / AVERAGING_S;
    control->credit_bytes -= (double)piece_bytes;
}

double rate_for_video(struct rate_control *control)
{
    const struct draft_step *step = &control->step;
    /* Or large frames would make long gaps, and those still larger frames. */
    int64_t gap_us = earlier_us(step->now_us - control->video_us,
                                step->frames > 1 ? USUAL_INTERVAL_US : LONGEST_INTERVAL_US);
    int64_t usual_us = control->video_interval_us;
    control->video_interval_us = usual_us ? usual_us + (gap_us - usual_us) / 8 : USUAL_INTERVAL_US;
    control->video_interval_us = later_us(control->video_interval_us, VIDEO_GAP_US);
    control->video_us = step->now_us;
    return fmax(USED_SHARE * step->bytes_per_s - control->exact_bytes_per_s,
                LEAST_VIDEO_SHARE * step->bytes_per_s);
}

int64_t rate_next_video_us(const struct rate_control *control)
{
    return control->video_interval_us ? control->video_us + VIDEO_GAP_US : 0;
}

#define TILE_BYTES 16
#define BYTES_PER_NOVEL_PIXEL 1.5
#define AGE_STEP_US (50.0 * US_PER_MS)
#define AFTER_ALL_STALE 1e9

static double bytes_of(const struct map_tile *tile)
{
    double uncovered =
        1 - (double)tile->wanted.box.width * tile->wanted.box.height / (TILE_SIDE * TILE_SIDE);
    return TILE_BYTES + BYTES_PER_NOVEL_PIXEL * tile->change.novel_pixels * uncovered;
}

static double rank_of(const struct map_tile *tile, int64_t now_us)
{
    if (tile->stale)
        return bytes_of(tile) / (1 + (double)(now_us - tile->stale_us) / AGE_STEP_US);
    return tile_can_sharpen(tile) ? AFTER_ALL_STALE + bytes_of(tile) : INFINITY;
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
        if (i > 0 && bytes < 0)
            break;
        out->marks[order[i].index] = 1;
    }
    free(order);
    return 0;
}
