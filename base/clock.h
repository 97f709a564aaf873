#pragma once

#include <stdbool.h>
#include <stdint.h>

#define US_PER_MS INT64_C(1000)
#define US_PER_S INT64_C(1000000)

/* Microseconds. It starts from the wall clock and then runs steadily, whatever that is set to. All
 * times are of this clock, and become dates only as they leave the process. */
int64_t clock_now_us(void);

/* A time plus this is its date: microseconds since 1970. It is 0 until the wall clock is set. */
int64_t clock_date_offset_us(void);

/* Reads the wall clock anew. Returns whether that has been set, which changes the offset. Of
 * several threads that call it, only the first may see the change. */
bool clock_follow_date(void);

static inline int64_t clock_date_us(int64_t time_us)
{
    return time_us + clock_date_offset_us();
}

/* A number above every one given before, in this run or an earlier one: the count starts from the
 * wall clock in microseconds. Safe from any thread. */
uint64_t clock_next_serial(void);

static inline int64_t earlier_us(int64_t a_us, int64_t b_us)
{
    return a_us < b_us ? a_us : b_us;
}

static inline int64_t later_us(int64_t a_us, int64_t b_us)
{
    return a_us > b_us ? a_us : b_us;
}

/* A timeout for poll, rounded up. It is at most a minute. */
static inline int clock_ms_until(int64_t time_us)
{
    int64_t left_us = earlier_us(later_us(time_us - clock_now_us(), 0), 60 * US_PER_S);
    return (int)((left_us + US_PER_MS - 1) / US_PER_MS);
}
