/* Tells when a display's programs have had the processor time to handle an event, however busy the
 * machine is. It goes by each thread, so a program that animates, and is never idle as a whole,
 * holds up nothing. One thread uses it. */
#pragma once

#include "base/clock.h"
#include "capture/programs/processes.h"

#define THREADS_POLL_US (4 * US_PER_MS)

/* How long a thread that has work is waited for. */
enum thread_wait {
    WAIT_FOR_TURN,  /* until it sleeps, or has had the processor for about a frame */
    WAIT_FOR_SLEEP, /* until it sleeps, if it is loading or has been seen to sleep */
};

/* Start it zeroed. */
struct thread_watch {
    struct processes processes;
    struct bytes threads;
    enum thread_wait wait;
    size_t awaited; /* the thread that was last found busy */
};

void thread_watch_release(struct thread_watch *watch);

/* Comes before an action. Programs that start later are not watched. */
void thread_watch_find_programs(struct thread_watch *watch, const struct display_address *display);

/* Comes after an event. Then call thread_watch_is_busy until that is false. */
void thread_watch_begin(struct thread_watch *watch, enum thread_wait wait);
bool thread_watch_is_busy(struct thread_watch *watch);
