/* Tells when a display's programs have had the processor time to handle an event, however busy the
 * machine is. It goes by each thread, so a program that animates, and is never idle as a whole,
 * holds up nothing. One thread uses it. */
#pragma once

#include "base/clock.h"
#include "capture/programs/processes.h"

#define THREADS_POLL_US (4 * US_PER_MS)

/* Start it zeroed. */
struct thread_watch {
    struct processes processes;
    struct bytes threads;
    int64_t work_us;
    size_t awaited; /* the thread that was last found busy */
    bool has_selection;
    /* Read this freely: the most processor time that a thread has taken between two sleeps. */
    int64_t longest_work_us;
};

/* Leaves it zeroed. */
void thread_watch_release(struct thread_watch *watch);

/* Comes before an action. Programs that start later are not watched. */
void thread_watch_find_programs(struct thread_watch *watch, const struct display_address *display);

/* Once a program has been selected by one of its processes, only such programs are waited for. */
void thread_watch_select(struct thread_watch *watch, pid_t pid);

/* Comes after an event. Then call thread_watch_is_busy until that is false.
 *
 * A thread that has work is busy until it sleeps, or has had the processor for about a frame. One
 * that is loading, or has been seen to sleep, may take `work_us` more, since its work will end. */
void thread_watch_begin(struct thread_watch *watch, int64_t work_us);
bool thread_watch_is_busy(struct thread_watch *watch);
