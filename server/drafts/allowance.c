#include "server/drafts/allowance.h"

#include <math.h>

#include "base/clock.h"

#define OVERDRAWN_S 0.25
#define MOST_DEBT_S 0.5
#define MOST_FRAMES 4 /* those that were skipped may have been trifles */
#define TELLING_PIXELS 4096

/* In seconds of the link, for which a keystroke may have to wait. */
#define CHANGE_S 0.1
#define PIECE_S 0.04
#define PIECE_BESIDE_FILM_S 0.015

/* Of the link, while film plays. The rest drains the queue after a large frame. */
#define USED_SHARE 0.85
#define OWED_SHARE 0.4
#define SHARPENING_SHARE 0.05
#define LEAST_FILM_SHARE 0.25
#define AVERAGING_S 0.5

#define FILM_GAP_US (28 * US_PER_MS) /* every other frame of 60, and each of 30 */
#define USUAL_INTERVAL_US (40 * US_PER_MS)
#define LONGEST_INTERVAL_US (100 * US_PER_MS)

void allowance_begin_step(struct allowance *allowance, const struct draft_step *step)
{
    int64_t before_us = allowance->step.bytes_per_s > 0 ? allowance->step.now_us : step->now_us;
    allowance->elapsed_s = fmax((double)(step->now_us - before_us) / US_PER_S, 0);
    allowance->step = *step;
    allowance->debt_s = fmax(allowance->debt_s - allowance->elapsed_s, 0);
    allowance->overdrawn &= allowance->debt_s > 0;
    allowance->exact_bytes_per_s *= exp(-allowance->elapsed_s / AVERAGING_S);
}

void allowance_demand(struct allowance *allowance, int novel_pixels, size_t wire_bytes)
{
    const struct draft_step *step = &allowance->step;
    if (wire_bytes && novel_pixels >= TELLING_PIXELS)
        allowance->bytes_a_pixel = (double)wire_bytes / novel_pixels;
    double bytes = wire_bytes ? (double)wire_bytes : allowance->bytes_a_pixel * novel_pixels;
    if (step->rate_is_known)
        allowance->debt_s = fmin(
            allowance->debt_s + bytes * clamp_int(step->frames, 1, MOST_FRAMES) / step->bytes_per_s,
            MOST_DEBT_S);
    allowance->overdrawn |= allowance->debt_s > OVERDRAWN_S;
}

double allowance_for_change(const struct allowance *allowance)
{
    return CHANGE_S * allowance->step.bytes_per_s;
}

double allowance_for_pieces(struct allowance *allowance, bool film_plays, bool owes)
{
    double rate = allowance->step.bytes_per_s, most = PIECE_BESIDE_FILM_S * rate;
    if (!film_plays) {
        allowance->credit_bytes = 0;
        return PIECE_S * rate;
    }
    double earned = (owes ? OWED_SHARE : SHARPENING_SHARE) * rate * allowance->elapsed_s;
    allowance->credit_bytes = fmin(allowance->credit_bytes + earned, most);
    return fmax(allowance->credit_bytes, 0);
}

void allowance_spend(struct allowance *allowance, size_t exact_bytes, size_t piece_bytes)
{
    allowance->exact_bytes_per_s += (double)exact_bytes / AVERAGING_S;
    allowance->credit_bytes -= (double)piece_bytes;
}

double allowance_for_film(struct allowance *allowance)
{
    const struct draft_step *step = &allowance->step;
    /* Or large frames would make long gaps, and those still larger frames. */
    int64_t gap_us = earlier_us(step->now_us - allowance->film_us,
                                step->frames > 1 ? USUAL_INTERVAL_US : LONGEST_INTERVAL_US);
    int64_t usual_us = allowance->film_interval_us;
    allowance->film_interval_us = usual_us ? usual_us + (gap_us - usual_us) / 8 : USUAL_INTERVAL_US;
    if (allowance->film_interval_us < FILM_GAP_US)
        allowance->film_interval_us = FILM_GAP_US;
    allowance->film_us = step->now_us;
    return fmax(USED_SHARE * step->bytes_per_s - allowance->exact_bytes_per_s,
                LEAST_FILM_SHARE * step->bytes_per_s);
}

int64_t allowance_next_film_us(const struct allowance *allowance)
{
    return allowance->film_interval_us ? allowance->film_us + FILM_GAP_US : 0;
}
