/* The time in a turn for work that can wait: jobs, and the feeds that do not lead. One piece of it
 * cannot be interrupted, and may run far over. While a leading feed is busy, such work then rests
 * for as long again, so that the feed has about half of the loop's time. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

#define WORK_SLICE_US (4 * US_PER_MS)

/* A zeroed struct is ready. */
struct slice {
    int64_t streamed_us; /* set it when a leading feed has a change to code */
    int64_t end_us;      /* of this turn's; 0 during a rest */
    int64_t rest_end_us;
    bool jobs_first; /* jobs and feeds swap places whenever it is used up */
};

void slice_open(struct slice *slice, int64_t now_us);
void slice_close(struct slice *slice, int64_t now_us);

/* When work that found no time can have some. */
int64_t slice_next_us(const struct slice *slice);
