#include "server/control/control_thread.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/thread.h"
#include "server/control/session.h"

#define CONNECTIONS_MAX 256

TAILQ_HEAD(connection_list, connection);

struct control_thread {
    pthread_t id;
    struct sessions sessions;
    struct connection_list connections; /* the oldest first */
    int count;

    pthread_mutex_t lock; /* for the rest */
    struct connection_list arrivals;
    bool is_stopping;
};

static void drop(struct control_thread *thread, struct connection *connection)
{
    sessions_detach(&thread->sessions, connection);
    TAILQ_REMOVE(&thread->connections, connection, link);
    thread->count--;
    connection_free(connection);
}

/* The flush also sends the reply to the handshake, to one that has only just arrived. */
static void refuse_and_drop(struct control_thread *thread, struct connection *connection, int fault,
                            const struct error *err)
{
    connection_refuse(connection, fault, err);
    connection_flush(connection);
    drop(thread, connection);
}

/* The oldest one that has no session goes, so strangers cannot keep a person out. */
static void make_room(struct control_thread *thread)
{
    struct connection *stranger = TAILQ_FIRST(&thread->connections);
    while (stranger->session)
        stranger = TAILQ_NEXT(stranger, link);
    struct error err;
    error_set(&err, FAULT_BUSY, "%d control sockets are open, and this one has sent no token",
              CONNECTIONS_MAX);
    refuse_and_drop(thread, stranger, FAULT_BUSY, &err);
}

/* Returns false once the thread is to stop. */
static bool take_arrivals(struct control_thread *thread)
{
    struct connection_list arrivals = TAILQ_HEAD_INITIALIZER(arrivals);
    pthread_mutex_lock(&thread->lock);
    TAILQ_CONCAT(&arrivals, &thread->arrivals, link);
    bool is_stopping = thread->is_stopping;
    pthread_mutex_unlock(&thread->lock);
    for (struct connection *fresh; (fresh = TAILQ_FIRST(&arrivals));) {
        TAILQ_REMOVE(&arrivals, fresh, link);
        TAILQ_INSERT_TAIL(&thread->connections, fresh, link);
        if (++thread->count > CONNECTIONS_MAX)
            make_room(thread);
    }
    return !is_stopping;
}

/* Returns when it has more to do, which is now if a session has lost its connection. */
static int64_t flush_all(struct control_thread *thread)
{
    int64_t next_us = INT64_MAX;
    for (struct connection *one = TAILQ_FIRST(&thread->connections), *next; one; one = next) {
        next = TAILQ_NEXT(one, link);
        bool was_behind = one->is_behind;
        next_us = earlier_us(next_us, connection_flush(one));
        if ((one->session && !connection_is_open(one)) || was_behind > one->is_behind)
            next_us = 0;
        if (one->has_ended)
            drop(thread, one);
        else if (one->closing_us)
            sessions_detach(&thread->sessions, one);
    }
    return next_us;
}

static void wait_and_read(struct control_thread *thread, int64_t until_us)
{
    struct pollfd fds[1 + CONNECTIONS_MAX] = {{.fd = thread->sessions.wake_fd, .events = POLLIN}};
    nfds_t count = 1;
    struct connection *connection;
    TAILQ_FOREACH(connection, &thread->connections, link)
    fds[count++] = (struct pollfd){.fd = connection->socket.fd,
                                   .events = connection->is_behind ? POLLIN | POLLOUT : POLLIN};
    poll(fds, count, clock_ms_until(until_us));
    eventfd_read(fds[0].fd, &(eventfd_t){0});
    count = 1;
    TAILQ_FOREACH(connection, &thread->connections, link)
    {
        if (fds[count++].revents & ~POLLOUT)
            connection_read(connection, sessions_receive, &thread->sessions);
    }
}

static void close_all(struct control_thread *thread)
{
    static const struct error reason = {.text = "the server is stopping"};
    for (struct connection *one; (one = TAILQ_FIRST(&thread->connections));)
        refuse_and_drop(thread, one, FAULT_CANCELLED, &reason);
    sessions_free(&thread->sessions);
}

static void *run(void *context)
{
    struct control_thread *thread = context;
    locale_use_c();
    while (take_arrivals(thread)) {
        int64_t next_us = sessions_run(&thread->sessions);
        wait_and_read(thread, earlier_us(next_us, flush_all(thread)));
    }
    close_all(thread);
    return NULL;
}

int control_thread_start(struct control_thread **out, const struct settings *settings,
                         struct loop *loop, struct error *err)
{
    struct control_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return error_no_memory(err);
    int wake_fd = eventfd_open(err);
    *thread = (struct control_thread){.sessions = {settings, loop, wake_fd},
                                      .connections = TAILQ_HEAD_INITIALIZER(thread->connections),
                                      .lock = PTHREAD_MUTEX_INITIALIZER,
                                      .arrivals = TAILQ_HEAD_INITIALIZER(thread->arrivals)};
    if (wake_fd < 0 || thread_start(&thread->id, "tilecast-people", run, thread, err) < 0) {
        if (wake_fd >= 0)
            close(wake_fd);
        free(thread);
        return FAULT_FAILED;
    }
    notices_set_wake_fd(loop_notices(loop), wake_fd);
    *out = thread;
    return 0;
}

void control_thread_add(struct control_thread *thread, struct upgraded_socket socket,
                        const char *head)
{
    pthread_mutex_lock(&thread->lock);
    struct connection *connection = thread->is_stopping ? NULL : connection_new(socket, head);
    if (connection)
        TAILQ_INSERT_TAIL(&thread->arrivals, connection, link);
    pthread_mutex_unlock(&thread->lock);
    if (connection)
        eventfd_write(thread->sessions.wake_fd, 1);
    else
        socket.close(socket.context);
}

void control_thread_stop(struct control_thread *thread)
{
    if (!thread || thread->is_stopping)
        return;
    pthread_mutex_lock(&thread->lock);
    thread->is_stopping = true;
    pthread_mutex_unlock(&thread->lock);
    eventfd_write(thread->sessions.wake_fd, 1);
    pthread_join(thread->id, NULL);
    notices_set_wake_fd(loop_notices(thread->sessions.loop), -1);
}

void control_thread_free(struct control_thread *thread)
{
    if (thread)
        close(thread->sessions.wake_fd);
    free(thread);
}
