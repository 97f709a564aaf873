/* The time of one turn of a loop, and when the next must come. Only the loop's thread uses it. */
#pragma once

#include <stdbool.h>

#include "base/clock.h"

/* How soon what has failed is tried again. */
#define RETRY_US (250 * US_PER_MS)

#define WORK_SLICE_US (4 * US_PER_MS)
#define FEED_BUSY_FOR_US (50 * US_PER_MS)

/* The time may have gone to a frozen display, or to a suspend of the machine. */
#define SLICE_LONGEST_REST_US (250 * US_PER_MS)

/* The time in a turn for work that can wait: jobs, and the feeds that do not lead. One piece of
 * such work cannot be interrupted. If it runs past the slice while a leading feed is busy, later
 * work waits that much longer, so that the feed keeps about half of the loop's time. A zeroed
 * struct is ready. */
struct slice {
    int64_t streamed_us; /* set it when a leading feed has a change to code */
    int64_t end_us;      /* of this turn's; 0 during a rest */
    int64_t rest_end_us;
    bool jobs_first; /* jobs and feeds swap places whenever it is used up */
};

/* When work that found no time can have some. */
static inline int64_t slice_next_us(const struct slice *slice)
{
    return earlier_us(slice->streamed_us + FEED_BUSY_FOR_US, slice->rest_end_us);
}

static inline void slice_open(struct slice *slice, int64_t now_us)
{
    slice->end_us = now_us >= slice_next_us(slice) ? now_us + WORK_SLICE_US : 0;
}

static inline void slice_close(struct slice *slice, int64_t now_us)
{
    if (!slice->end_us || now_us < slice->end_us)
        return;
    slice->rest_end_us = now_us + earlier_us(now_us - slice->end_us, SLICE_LONGEST_REST_US);
    slice->jobs_first = !slice->jobs_first;
}

/* Start it as {.wake_fd = fd}. */
struct scheduler {
    int wake_fd;    /* by which other threads ask for a turn; or -1 */
    int64_t now_us; /* when this turn began */
    int64_t due_us; /* when the next one must */
    struct slice slice;
};

static inline void scheduler_begin_turn(struct scheduler *scheduler)
{
    scheduler->now_us = clock_now_us();
    scheduler->due_us = INT64_MAX;
}

/* Asks for a turn at that time, at the latest. */
static inline void scheduler_wake_at(struct scheduler *scheduler, int64_t time_us)
{
    scheduler->due_us = earlier_us(scheduler->due_us, time_us);
}

static inline void scheduler_wake_now(struct scheduler *scheduler)
{
    scheduler_wake_at(scheduler, scheduler->now_us);
}

/* Whether the time has come. If not, it asks for a turn then. */
static inline bool scheduler_is_due(struct scheduler *scheduler, int64_t time_us)
{
    if (scheduler->now_us >= time_us)
        return true;
    scheduler_wake_at(scheduler, time_us);
    return false;
}

/* Whether work that can wait may start now. If not, it asks for a turn when it may. */
static inline bool scheduler_has_time(struct scheduler *scheduler)
{
    if (clock_now_us() < scheduler->slice.end_us)
        return true;
    scheduler_wake_at(scheduler, slice_next_us(&scheduler->slice));
    return false;
}

static inline int64_t interval_us_of(double fps)
{
    return fps > 0 ? (int64_t)(US_PER_S / fps) : 0;
}

/* The time that paced work counts as done at. Waking a little late, frame after frame, must not
 * lower the rate. */
static inline int64_t keep_step(int64_t due_us, int64_t interval_us, int64_t now_us)
{
    return now_us >= due_us && now_us - due_us < interval_us ? due_us : now_us;
}
