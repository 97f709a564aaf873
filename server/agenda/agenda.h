/* The time of one turn of a loop, and when the next must come. Only the loop's thread uses it. */
#pragma once

#include "server/agenda/slice.h"

/* How soon what has failed is tried again. */
#define RETRY_US (250 * US_PER_MS)

/* Start it as {.doorbell = fd}. */
struct agenda {
    int doorbell;   /* by which other threads ask for a turn; or -1 */
    int64_t now_us; /* when this turn began */
    int64_t due_us; /* when the next one must */
    struct slice slice;
};

static inline void agenda_begin_turn(struct agenda *agenda)
{
    agenda->now_us = clock_now_us();
    agenda->due_us = INT64_MAX;
}

/* Asks for a turn at that time, at the latest. */
static inline void agenda_wake_at(struct agenda *agenda, int64_t time_us)
{
    if (time_us < agenda->due_us)
        agenda->due_us = time_us;
}

static inline void agenda_wake_now(struct agenda *agenda)
{
    agenda_wake_at(agenda, agenda->now_us);
}

/* Whether the time has come. If not, it asks for a turn then. */
static inline bool agenda_is_due(struct agenda *agenda, int64_t time_us)
{
    if (agenda->now_us >= time_us)
        return true;
    agenda_wake_at(agenda, time_us);
    return false;
}

/* Whether work that can wait may start now. If not, it asks for a turn when it may. */
static inline bool agenda_has_time(struct agenda *agenda)
{
    if (clock_now_us() < agenda->slice.end_us)
        return true;
    agenda_wake_at(agenda, slice_next_us(&agenda->slice));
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
