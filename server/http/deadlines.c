#include "server/http/deadlines.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"

#define SWEEP_INTERVAL_MS 1000
#define LIFE_WHEN_FULL_US US_PER_S

struct deadline {
    LIST_ENTRY(deadline) link;
    int socket;
    int64_t opened_us;
    _Atomic int64_t due_us;
    atomic_bool spared;
};

struct deadlines {
    pthread_t thread;
    int stop_fd;
    pthread_mutex_t lock; /* for the rest. A socket stays open while it is listed. */
    LIST_HEAD(, deadline) all;
    int room; /* for more connections */
};

static void *sweep(void *context)
{
    struct deadlines *deadlines = context;
    pthread_setname_np(pthread_self(), "tilecast-sweep");
    struct pollfd stop = {.fd = deadlines->stop_fd, .events = POLLIN};
    while (poll(&stop, 1, SWEEP_INTERVAL_MS) <= 0) {
        int64_t now_us = clock_now_us();
        pthread_mutex_lock(&deadlines->lock);
        for (struct deadline *one = LIST_FIRST(&deadlines->all); one; one = LIST_NEXT(one, link)) {
            bool must_yield = deadlines->room <= 0 && !one->spared &&
                              now_us >= one->opened_us + LIFE_WHEN_FULL_US;
            if (must_yield || now_us >= one->due_us)
                shutdown(one->socket, SHUT_RDWR);
        }
        pthread_mutex_unlock(&deadlines->lock);
    }
    return NULL;
}

int deadlines_start(struct deadlines **out, int connection_limit, struct error *err)
{
    struct deadlines *deadlines = malloc(sizeof *deadlines);
    if (!deadlines)
        return error_no_memory(err);
    int wake_fd = eventfd(0, EFD_CLOEXEC);
    *deadlines = (struct deadlines){
        .stop_fd = wake_fd, .lock = PTHREAD_MUTEX_INITIALIZER, .room = connection_limit};
    int failure = wake_fd < 0 ? errno : pthread_create(&deadlines->thread, NULL, sweep, deadlines);
    if (failure) {
        if (wake_fd >= 0)
            close(wake_fd);
        free(deadlines);
        return error_set(err, FAULT_FAILED, "cannot start a thread: %s", strerror(failure));
    }
    *out = deadlines;
    return 0;
}

void deadlines_stop(struct deadlines *deadlines)
{
    if (!deadlines)
        return;
    eventfd_write(deadlines->stop_fd, 1);
    pthread_join(deadlines->thread, NULL);
    close(deadlines->stop_fd);
    free(deadlines);
}

/* NULL if memory ran out. */
static struct deadline *deadline_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void set_due(struct MHD_Connection *connection, int64_t due_us)
{
    struct deadline *deadline = deadline_of(connection);
    if (deadline)
        deadline->due_us = due_us;
}

void deadline_renew(struct MHD_Connection *connection)
{
    set_due(connection, clock_now_us() + REQUEST_PATIENCE_S * US_PER_S);
}

void deadline_lift(struct MHD_Connection *connection)
{
    set_due(connection, INT64_MAX);
}

void deadline_spare(struct MHD_Connection *connection, bool spared)
{
    struct deadline *deadline = deadline_of(connection);
    if (deadline)
        deadline->spared = spared;
}

void deadlines_follow(void *context, struct MHD_Connection *connection, void **deadline,
                      enum MHD_ConnectionNotificationCode change)
{
    struct deadlines *deadlines = context;
    bool opened = change == MHD_CONNECTION_NOTIFY_STARTED;
    struct deadline *own = opened ? calloc(1, sizeof *own) : *deadline;
    if (!own)
        return;
    pthread_mutex_lock(&deadlines->lock);
    deadlines->room += opened ? -1 : 1;
    if (opened) {
        *deadline = own;
        own->opened_us = clock_now_us();
        own->socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        deadline_renew(connection);
        LIST_INSERT_HEAD(&deadlines->all, own, link);
    } else {
        *deadline = NULL;
        LIST_REMOVE(own, link);
        free(own);
    }
    pthread_mutex_unlock(&deadlines->lock);
}
