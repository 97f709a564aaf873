#include "server/http/timeouts.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/queue.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/thread.h"

#define CHECK_INTERVAL_MS 1000
#define MAX_AGE_WHEN_FULL_US US_PER_S

struct deadline {
    LIST_ENTRY(deadline) link;
    int socket;
    int64_t opened_us;
    _Atomic int64_t due_us;
    atomic_bool is_exempt;
};

struct timeouts {
    pthread_t thread;
    int stop_fd;
    pthread_mutex_t lock; /* for the rest. A socket stays open while it is listed. */
    LIST_HEAD(, deadline) all;
    int room; /* for more connections */
};

static void *close_overdue(void *context)
{
    struct timeouts *timeouts = context;
    struct pollfd stop = {.fd = timeouts->stop_fd, .events = POLLIN};
    while (poll(&stop, 1, CHECK_INTERVAL_MS) <= 0) {
        int64_t now_us = clock_now_us();
        pthread_mutex_lock(&timeouts->lock);
        for (struct deadline *one = LIST_FIRST(&timeouts->all); one; one = LIST_NEXT(one, link)) {
            bool must_make_room = timeouts->room <= 0 && !one->is_exempt &&
                                  now_us >= one->opened_us + MAX_AGE_WHEN_FULL_US;
            if (must_make_room || now_us >= one->due_us)
                shutdown(one->socket, SHUT_RDWR);
        }
        pthread_mutex_unlock(&timeouts->lock);
    }
    return NULL;
}

int timeouts_start(struct timeouts **out, int connection_limit, struct error *err)
{
    struct timeouts *timeouts = malloc(sizeof *timeouts);
    if (!timeouts)
        return error_no_memory(err);
    *timeouts = (struct timeouts){.stop_fd = eventfd(0, EFD_CLOEXEC),
                                  .lock = PTHREAD_MUTEX_INITIALIZER,
                                  .room = connection_limit};
    int status =
        timeouts->stop_fd < 0
            ? error_set(err, FAULT_FAILED, "cannot make an eventfd: too many open files")
            : thread_start(&timeouts->thread, "tilecast-expire", close_overdue, timeouts, err);
    if (status < 0) {
        close(timeouts->stop_fd);
        free(timeouts);
        return status;
    }
    *out = timeouts;
    return 0;
}

void timeouts_stop(struct timeouts *timeouts)
{
    if (!timeouts)
        return;
    eventfd_write(timeouts->stop_fd, 1);
    pthread_join(timeouts->thread, NULL);
    close(timeouts->stop_fd);
    free(timeouts);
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

void timeout_renew(struct MHD_Connection *connection)
{
    set_due(connection, clock_now_us() + REQUEST_TIMEOUT_S * US_PER_S);
}

void timeout_disarm(struct MHD_Connection *connection)
{
    set_due(connection, INT64_MAX);
}

void timeout_exempt(struct MHD_Connection *connection, bool is_exempt)
{
    struct deadline *deadline = deadline_of(connection);
    if (deadline)
        deadline->is_exempt = is_exempt;
}

void timeouts_follow(void *context, struct MHD_Connection *connection, void **deadline,
                     enum MHD_ConnectionNotificationCode change)
{
    struct timeouts *timeouts = context;
    bool opened = change == MHD_CONNECTION_NOTIFY_STARTED;
    struct deadline *own = opened ? calloc(1, sizeof *own) : *deadline;
    if (!own)
        return;
    pthread_mutex_lock(&timeouts->lock);
    timeouts->room += opened ? -1 : 1;
    if (opened) {
        *deadline = own;
        own->opened_us = clock_now_us();
        own->socket =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        timeout_renew(connection);
        LIST_INSERT_HEAD(&timeouts->all, own, link);
    } else {
        *deadline = NULL;
        LIST_REMOVE(own, link);
        free(own);
    }
    pthread_mutex_unlock(&timeouts->lock);
}
