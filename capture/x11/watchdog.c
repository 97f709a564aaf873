#include "capture/x11/watchdog.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#define TICK_MS 400
#define PATIENCE_TICKS 4 /* after the one that first sees a call: 2 s at most */

static bool becomes_readable(int fd, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, timeout_ms) > 0;
}

static void *watch(void *context)
{
    struct watchdog *watchdog = context;
    unsigned seen = 0;
    int stuck_ticks = 0;
    while (!becomes_readable(watchdog->stop_fd, TICK_MS)) {
        unsigned crossings = atomic_load_explicit(&watchdog->crossings, memory_order_relaxed);
        stuck_ticks = crossings % 2 && crossings == seen ? stuck_ticks + 1 : 0;
        seen = crossings;
        if (stuck_ticks >= PATIENCE_TICKS ||
            (stuck_ticks && becomes_readable(watchdog->cancel_fd, 0)))
            shutdown(watchdog->socket_fd, SHUT_RDWR);
    }
    return NULL;
}

int watchdog_start(struct watchdog *watchdog, int socket_fd, int cancel_fd, struct error *err)
{
    watchdog->socket_fd = socket_fd;
    watchdog->cancel_fd = cancel_fd;
    watchdog->stop_fd = eventfd(0, EFD_CLOEXEC);
    if (watchdog->stop_fd < 0)
        return error_set(err, FAULT_FAILED, "cannot watch the display: %s", strerror(errno));
    int code = pthread_create(&watchdog->thread, NULL, watch, watchdog);
    if (code) {
        close(watchdog->stop_fd);
        return error_set(err, FAULT_FAILED, "cannot watch the display: %s", strerror(code));
    }
    watchdog->running = true;
    return 0;
}

void watchdog_stop(struct watchdog *watchdog)
{
    if (!watchdog->running)
        return;
    eventfd_write(watchdog->stop_fd, 1);
    pthread_join(watchdog->thread, NULL);
    close(watchdog->stop_fd);
    watchdog->running = false;
}
