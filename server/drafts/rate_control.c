#include "server/drafts/rate_control.h"

#include <math.h>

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
    if (control->video_interval_us < VIDEO_GAP_US)
        control->video_interval_us = VIDEO_GAP_US;
    control->video_us = step->now_us;
    return fmax(USED_SHARE * step->bytes_per_s - control->exact_bytes_per_s,
                LEAST_VIDEO_SHARE * step->bytes_per_s);
}

int64_t rate_next_video_us(const struct rate_control *control)
{
    return control->video_interval_us ? control->video_us + VIDEO_GAP_US : 0;
}
