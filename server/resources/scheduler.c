#include "server/resources/scheduler.h"

#define BUSY_FOR_US (50 * US_PER_MS)

/* The time may have gone to a frozen display, or to a suspend of the machine. */
#define LONGEST_REST_US (250 * US_PER_MS)

int64_t slice_next_us(const struct slice *slice)
{
    int64_t quiet_us = slice->streamed_us + BUSY_FOR_US;
    return quiet_us < slice->rest_end_us ? quiet_us : slice->rest_end_us;
}

void slice_open(struct slice *slice, int64_t now_us)
{
    slice->end_us = now_us >= slice_next_us(slice) ? now_us + WORK_SLICE_US : 0;
}

void slice_close(struct slice *slice, int64_t now_us)
{
    if (!slice->end_us || now_us < slice->end_us)
        return;
    int64_t over_us = now_us - slice->end_us;
    slice->rest_end_us = now_us + (over_us < LONGEST_REST_US ? over_us : LONGEST_REST_US);
    slice->jobs_first = !slice->jobs_first;
}
