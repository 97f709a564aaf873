#include "base/clock.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

static pthread_once_t started = PTHREAD_ONCE_INIT;
static int64_t start_wall_us;
static int64_t start_steady_us;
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

uint64_t clock_first_serial(void)
{
    pthread_once(&started, start);
    return (uint64_t)start_wall_us;
}

uint64_t clock_next_serial(void)
{
    return clock_first_serial() + atomic_fetch_add(&serials_given, 1);
}
