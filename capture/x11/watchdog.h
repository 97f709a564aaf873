/* Even XCB's polling calls block without limit once a reply has begun to arrive, as when a server
 * freezes or a network fails in the middle of an image. This thread then shuts the socket down. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"

struct watchdog {
    int socket_fd, cancel_fd, stop_fd;
    atomic_uint crossings; /* odd during a call */
    pthread_t thread;
    bool running;
};

int watchdog_start(struct watchdog *watchdog, int socket_fd, int cancel_fd, struct error *err);

/* Harmless on a zeroed one. */
void watchdog_stop(struct watchdog *watchdog);

/* Goes both before and after each call that might block. */
static inline void watchdog_cross(struct watchdog *watchdog)
{
    atomic_fetch_add_explicit(&watchdog->crossings, 1, memory_order_relaxed);
}
