/* A connection to an X server on which no wait is endless. Use these in place of XCB's own calls
 * for replies, checks and events. Once a wait fails, all others fail at once: so send and collect
 * a whole batch of requests, and ask link_is_up afterwards. */
#pragma once

#include <xcb/xcb.h>

#include "base/clock.h"
#include "capture/x11/watchdog.h"

#define LINK_PATIENCE_US (1900 * US_PER_MS)

/* Each is false if the extension is absent or too old. */
struct extensions {
    bool shm, shm_fd, damage, xfixes, randr, composite, shape, saver, dpms;
    uint8_t first_damage_event, first_xfixes_event, first_randr_event;
    uint8_t first_shape_event, first_saver_event;
};

/* A zeroed struct is a closed one. */
struct link {
    xcb_connection_t *xcb;
    const xcb_screen_t *screen;
    struct extensions has;
    int cancel_fd;
    bool cancelled;
    bool silent;        /* the server has let a wait run out */
    unsigned roll_call; /* while it is silent, the request whose answer ends that */
    int grabs;
    xcb_generic_event_t *peeked;
    struct watchdog watchdog;
};

/* Takes `xcb`, on failure too. */
int link_open(struct link *link, xcb_connection_t *xcb, int screen_number, int cancel_fd,
              struct error *err);
void link_close(struct link *link);

bool link_is_lost(const struct link *link);
bool link_is_up(const struct link *link);

/* Whether a silent server has just answered again. It does not wait. */
bool link_revive(struct link *link);

void link_flush(struct link *link);

/* Between these, X serves no other client. They nest, and neither flushes. */
static inline void link_grab(struct link *link)
{
    if (link->grabs++ == 0)
        xcb_grab_server(link->xcb);
}

static inline void link_ungrab(struct link *link)
{
    if (--link->grabs == 0)
        xcb_ungrab_server(link->xcb);
}

/* The reply to a cookie's request, which the caller frees. NULL for an X error too. */
void *link_reply(struct link *link, unsigned sequence);

/* Drops the reply, and gives the code of the X error that came instead, or 0. */
int link_refusal(struct link *link, unsigned sequence);

/* XCB_NONE if there is none of that name. */
xcb_atom_t link_atom(struct link *link, const char *name, bool create);

/* A round trip: afterwards, the events of all that came before are here. */
void link_sync(struct link *link);

/* Whether a `_checked` request succeeded. */
bool link_check(struct link *link, xcb_void_cookie_t cookie);

/* Sleeps until there is something to read. False if that time came first. */
bool link_wait(struct link *link, int64_t until_us);

/* The next event, which the caller frees, or NULL. It does not wait. */
xcb_generic_event_t *link_next_event(struct link *link);

/* Whether events came in with a reply. Those no longer make the socket readable. */
bool link_holds_events(struct link *link);
