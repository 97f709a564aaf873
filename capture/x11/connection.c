#include "capture/x11/connection.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>
#include <xcb/composite.h>
#include <xcb/damage.h>
#include <xcb/dpms.h>
#include <xcb/randr.h>
#include <xcb/res.h>
#include <xcb/screensaver.h>
#include <xcb/shape.h>
#include <xcb/shm.h>
#include <xcb/xcbext.h>
#include <xcb/xfixes.h>

#include "base/portable.h"

#define TICK_MS 400
#define TIMEOUT_TICKS 4 /* after the one that first sees a call: 2 s at most */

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
        if (stuck_ticks >= TIMEOUT_TICKS ||
            (stuck_ticks && becomes_readable(watchdog->cancel_fd, 0)))
            shutdown(watchdog->socket_fd, SHUT_RDWR);
    }
    return NULL;
}

static int watchdog_start(struct watchdog *watchdog, int socket_fd, int cancel_fd,
                          struct error *err)
{
    watchdog->socket_fd = socket_fd;
    watchdog->cancel_fd = cancel_fd;
    watchdog->stop_fd = eventfd(0, EFD_CLOEXEC);
    int code =
        watchdog->stop_fd < 0 ? errno : pthread_create(&watchdog->thread, NULL, watch, watchdog);
    watchdog->running = code == 0;
    if (code && watchdog->stop_fd >= 0)
        close(watchdog->stop_fd);
    return code ? error_set(err, FAULT_FAILED, "cannot watch the display: %s", strerror(code)) : 0;
}

static void watchdog_stop(struct watchdog *watchdog)
{
    if (!watchdog->running)
        return;
    eventfd_write(watchdog->stop_fd, 1);
    pthread_join(watchdog->thread, NULL);
    close(watchdog->stop_fd);
    watchdog->running = false;
}

bool x11_is_lost(const struct x11_connection *conn)
{
    return xcb_connection_has_error(conn->xcb);
}

bool x11_is_up(const struct x11_connection *conn)
{
    return conn->xcb && !conn->silent && !x11_is_lost(conn);
}

void x11_flush(struct x11_connection *conn)
{
    watchdog_cross(&conn->watchdog);
    xcb_flush(conn->xcb);
    watchdog_cross(&conn->watchdog);
}

bool x11_wait(struct x11_connection *conn, int64_t until_us)
{
    struct pollfd fds[] = {{.fd = xcb_get_file_descriptor(conn->xcb), .events = POLLIN},
                           {.fd = conn->cancel_fd, .events = POLLIN}};
    while (poll(fds, COUNT_OF(fds), clock_ms_until(until_us)) < 0 && errno == EINTR)
        continue;
    conn->cancelled = fds[1].revents;
    return fds[0].revents;
}

static bool is_answered(struct x11_connection *conn, unsigned sequence, void **reply,
                        int *error_code)
{
    xcb_generic_error_t *error = NULL;
    watchdog_cross(&conn->watchdog);
    bool answered = xcb_poll_for_reply(conn->xcb, sequence, reply, &error);
    watchdog_cross(&conn->watchdog);
    *error_code = error ? error->error_code : 0;
    free(error);
    return answered;
}

/* Returns 0, the code of an X error, or FAULT_OFFLINE. */
static int await(struct x11_connection *conn, unsigned sequence, void **reply)
{
    x11_flush(conn);
    while (x11_is_up(conn)) {
        int error_code;
        if (is_answered(conn, sequence, reply, &error_code))
            return x11_is_lost(conn) ? FAULT_OFFLINE : error_code;
        if (!x11_wait(conn, clock_now_us() + X11_TIMEOUT_US)) {
            conn->silent = true;
            conn->ping_request = xcb_get_input_focus(conn->xcb).sequence;
            x11_flush(conn);
        }
    }
    xcb_discard_reply(conn->xcb, sequence);
    return FAULT_OFFLINE;
}

void *x11_reply(struct x11_connection *conn, unsigned sequence)
{
    void *reply = NULL;
    await(conn, sequence, &reply);
    return reply;
}

int x11_error_code(struct x11_connection *conn, unsigned sequence)
{
    void *reply = NULL;
    int outcome = await(conn, sequence, &reply);
    free(reply);
    return max_int(outcome, 0);
}

xcb_atom_t x11_atom(struct x11_connection *conn, const char *name, bool create)
{
    xcb_intern_atom_reply_t *reply =
        x11_reply(conn, xcb_intern_atom(conn->xcb, !create, strlen(name), name).sequence);
    xcb_atom_t atom = reply ? reply->atom : XCB_NONE;
    free(reply);
    return atom;
}

void x11_sync(struct x11_connection *conn)
{
    free(x11_reply(conn, xcb_get_input_focus(conn->xcb).sequence));
}

bool x11_check(struct x11_connection *conn, xcb_void_cookie_t cookie)
{
    void *none;
    x11_sync(conn);
    return await(conn, cookie.sequence, &none) == 0;
}

bool x11_has_recovered(struct x11_connection *conn)
{
    void *reply = NULL;
    int error_code;
    if (!conn->silent || !is_answered(conn, conn->ping_request, &reply, &error_code) || !reply)
        return false;
    free(reply);
    conn->silent = false;
    return true;
}

xcb_generic_event_t *x11_next_event(struct x11_connection *conn)
{
    xcb_generic_event_t *event = conn->peeked;
    conn->peeked = NULL;
    watchdog_cross(&conn->watchdog);
    if (!event)
        event = xcb_poll_for_event(conn->xcb);
    watchdog_cross(&conn->watchdog);
    return event;
}

bool x11_holds_events(struct x11_connection *conn)
{
    if (!conn->peeked)
        conn->peeked = xcb_poll_for_queued_event(conn->xcb);
    return conn->peeked;
}

/* A request to an absent extension would end the connection. */
static bool offers(struct x11_connection *conn, xcb_extension_t *extension, uint8_t *first_event)
{
    const xcb_query_extension_reply_t *data =
        x11_is_up(conn) ? xcb_get_extension_data(conn->xcb, extension) : NULL;
    if (data && first_event)
        *first_event = data->first_event;
    return data && data->present;
}

static bool is_local(const struct x11_connection *conn)
{
    int subwindows;
    return getsockopt(xcb_get_file_descriptor(conn->xcb), SOL_SOCKET, SO_DOMAIN, &subwindows,
                      &(socklen_t){sizeof subwindows}) == 0 &&
           subwindows == AF_UNIX;
}

/* The reply to a QueryVersion, as 105 for 1.5, or -1. All but MIT-SHM's have the same layout. */
static int version_of(struct x11_connection *conn, unsigned sequence)
{
    xcb_xfixes_query_version_reply_t *reply = x11_reply(conn, sequence);
    int version = reply ? (int)(100 * reply->major_version + reply->minor_version) : -1;
    free(reply);
    return version;
}

/* Most extensions refuse all other requests until they have been asked for their version. */
static void agree_on_versions(struct x11_connection *conn)
{
    xcb_connection_t *xcb = conn->xcb;
    struct x11_extensions *has = &conn->has;
    if (is_local(conn) && offers(conn, &xcb_shm_id, NULL)) {
        xcb_shm_query_version_reply_t *reply = x11_reply(conn, xcb_shm_query_version(xcb).sequence);
        has->shm = reply;
        has->shm_fd = reply && 100 * reply->major_version + reply->minor_version >= 102;
        free(reply);
    }
    has->xfixes = offers(conn, &xcb_xfixes_id, &has->first_xfixes_event) &&
                  version_of(conn, xcb_xfixes_query_version(xcb, 4, 0).sequence) >= 0;
    has->damage = offers(conn, &xcb_damage_id, &has->first_damage_event) &&
                  version_of(conn, xcb_damage_query_version(xcb, 1, 1).sequence) >= 0;
    has->randr = offers(conn, &xcb_randr_id, &has->first_randr_event) &&
                 version_of(conn, xcb_randr_query_version(xcb, 1, 5).sequence) >= 105;
    has->composite = offers(conn, &xcb_composite_id, NULL) &&
                     version_of(conn, xcb_composite_query_version(xcb, 0, 4).sequence) >= 2;
    has->shape = offers(conn, &xcb_shape_id, &has->first_shape_event);
    has->saver = offers(conn, &xcb_screensaver_id, &has->first_saver_event);
    has->dpms = offers(conn, &xcb_dpms_id, NULL);
    has->res = offers(conn, &xcb_res_id, NULL);
}

int x11_connection_open(struct x11_connection *conn, xcb_connection_t *xcb, int screen_number,
                        int cancel_fd, struct error *err)
{
    xcb_screen_iterator_t screens = xcb_setup_roots_iterator(xcb_get_setup(xcb));
    for (int i = 0; i < screen_number; i++)
        xcb_screen_next(&screens);
    *conn = (struct x11_connection){.xcb = xcb, .screen = screens.data, .cancel_fd = cancel_fd};
    int status = watchdog_start(&conn->watchdog, xcb_get_file_descriptor(xcb), cancel_fd, err);
    if (status == 0) {
        xcb_extension_t *wanted[] = {&xcb_shm_id,         &xcb_xfixes_id,    &xcb_damage_id,
                                     &xcb_randr_id,       &xcb_composite_id, &xcb_shape_id,
                                     &xcb_screensaver_id, &xcb_dpms_id,      &xcb_res_id};
        for (size_t i = 0; i < COUNT_OF(wanted); i++)
            xcb_prefetch_extension_data(xcb, wanted[i]);
        x11_sync(conn); /* so that xcb_get_extension_data has nothing to wait for */
        agree_on_versions(conn);
        if (!x11_is_up(conn))
            status = error_set(err, FAULT_FAILED, "the X server stopped answering as we connected");
    }
    if (status < 0)
        x11_connection_close(conn);
    return status;
}

void x11_connection_close(struct x11_connection *conn)
{
    watchdog_stop(&conn->watchdog);
    free(conn->peeked);
    xcb_disconnect(conn->xcb);
    *conn = (struct x11_connection){0};
}
