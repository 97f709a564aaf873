/* A connection to an X server on which no wait is endless. Use these in place of XCB's own calls
 * for replies, checks and events. Once a wait fails, all others fail at once: so send and collect
 * a whole batch of requests, and ask x11_is_up afterwards. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <xcb/xcb.h>

#include "base/clock.h"
#include "base/error.h"

/* Even XCB's polling calls block without limit once a reply has begun to arrive, as when a server
 * freezes or a network fails in the middle of an image. This thread then shuts the socket down. */
struct watchdog {
    int socket_fd, cancel_fd, stop_fd;
    atomic_uint crossings; /* odd during a call */
    pthread_t thread;
    bool running;
};

/* Goes both before and after each call that might block. */
static inline void watchdog_cross(struct watchdog *watchdog)
{
    atomic_fetch_add_explicit(&watchdog->crossings, 1, memory_order_relaxed);
}

#define X11_TIMEOUT_US (1900 * US_PER_MS)

/* Each is false if the extension is absent or too old. */
struct x11_extensions {
    bool shm, shm_fd, damage, xfixes, randr, composite, shape, saver, dpms, res;
    uint8_t first_damage_event, first_xfixes_event, first_randr_event;
    uint8_t first_shape_event, first_saver_event;
};

/* A zeroed struct is a closed one. */
struct x11_connection {
    xcb_connection_t *xcb;
    const xcb_screen_t *screen;
    struct x11_extensions has;
    int cancel_fd;
    bool cancelled;
    bool silent;           /* the server has let a wait run out */
    unsigned ping_request; /* while it is silent, the request whose answer ends that */
    int grabs;
    xcb_generic_event_t *peeked;
    struct watchdog watchdog;
};

/* Takes `xcb`, on failure too. */
int x11_connection_open(struct x11_connection *conn, xcb_connection_t *xcb, int screen_number,
                        int cancel_fd, struct error *err);
void x11_connection_close(struct x11_connection *conn);

bool x11_is_lost(const struct x11_connection *conn);
bool x11_is_up(const struct x11_connection *conn);

/* Whether a silent server has just answered again. It does not wait. */
bool x11_has_recovered(struct x11_connection *conn);

void x11_flush(struct x11_connection *conn);

/* Between these, X serves no other client. They nest, and neither flushes. */
static inline void x11_grab_server(struct x11_connection *conn)
{
    if (conn->grabs++ == 0)
        xcb_grab_server(conn->xcb);
}

static inline void x11_ungrab_server(struct x11_connection *conn)
{
    if (--conn->grabs == 0)
        xcb_ungrab_server(conn->xcb);
}

/* The reply to a cookie's request, which the caller frees. NULL for an X error too. */
void *x11_reply(struct x11_connection *conn, unsigned sequence);

/* Drops the reply, and gives the code of the X error that came instead, or 0. */
int x11_error_code(struct x11_connection *conn, unsigned sequence);

/* XCB_NONE if there is none of that name. */
xcb_atom_t x11_atom(struct x11_connection *conn, const char *name, bool create);

/* A round trip: afterwards, the events of all that came before are here. */
void x11_sync(struct x11_connection *conn);

/* Whether a `_checked` request succeeded. */
bool x11_check(struct x11_connection *conn, xcb_void_cookie_t cookie);

/* Sleeps until there is something to read. False if that time came first. */
bool x11_wait(struct x11_connection *conn, int64_t until_us);

/* The next event, which the caller frees, or NULL. It does not wait. */
xcb_generic_event_t *x11_next_event(struct x11_connection *conn);

/* Whether events came in with a reply. Those no longer make the socket readable. */
bool x11_holds_events(struct x11_connection *conn);
