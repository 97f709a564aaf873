#include "base/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

/* NTP slews both clocks alike, so they part only when the wall clock is set. */
#define SET_BY_US (10 * US_PER_MS)

static pthread_once_t started = PTHREAD_ONCE_INIT;
static int64_t start_wall_us;
static int64_t start_steady_us;
static atomic_int_least64_t date_offset_us;
static atomic_uint_least64_t serials_given;

static int64_t read_us(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * US_PER_S + now.tv_nsec / 1000;
}

static void start(void)
{
    start_wall_us = read_us(CLOCK_REALTIME);
    start_steady_us = read_us(CLOCK_BOOTTIME);
}

int64_t clock_now_us(void)
{
    pthread_once(&started, start);
    return start_wall_us + read_us(CLOCK_BOOTTIME) - start_steady_us;
}

int64_t clock_date_offset_us(void)
{
    return date_offset_us;
}

bool clock_follow_date(void)
{
    int64_t before_us = clock_now_us(), wall_us = read_us(CLOCK_REALTIME);
    int64_t after_us = clock_now_us(), offset_us = wall_us - after_us;
    bool was_interrupted = after_us - before_us > US_PER_MS;
    if (was_interrupted || llabs(offset_us - date_offset_us) < SET_BY_US)
        return false;
    date_offset_us = offset_us;
    return true;
}

uint64_t clock_next_serial(void)
{
    pthread_once(&started, start);
    return (uint64_t)start_wall_us + atomic_fetch_add(&serials_given, 1);
}
