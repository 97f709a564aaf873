/* The connection that input and the clipboard share, and its events. */
#pragma once

#include "capture/x11/connection.h"
#include "input/seat.h"

/* The X server creates its two core devices, 2 and 3, and then one of XTEST for each. */
#define CORE_KEYBOARD 3
#define XTEST_KEYBOARD 5

/* Sends the request xcb_NAME, and gives its reply as x11_reply does. */
#define X11_ASK(conn, name, ...) x11_reply(conn, xcb_##name((conn)->xcb, __VA_ARGS__).sequence)

enum atom {
    ATOM_CLIPBOARD,
    ATOM_TARGETS,
    ATOM_TIMESTAMP,
    ATOM_MULTIPLE,
    ATOM_INCR,
    ATOM_UTF8_STRING,
    ATOM_TEXT,
    ATOM_PLAIN,
    ATOM_PLAIN_UTF8,
    ATOM_PNG,
    ATOM_WM_PROTOCOLS,
    ATOM_NET_WM_PING,
    ATOM_NET_ACTIVE_WINDOW,
    ATOM_NET_SUPPORTING_WM_CHECK,
    ATOM_TILECAST,
    ATOM_COUNT,
};

struct x11_client {
    const struct seat_options *options;
    const char *name; /* of the display */
    struct x11_connection conn;
    /* Copies, since XCB stops giving these once the connection is lost. */
    xcb_setup_t setup;
    xcb_query_extension_reply_t xkb;
    xcb_window_t window; /* ours, and never shown */
    uint32_t window_width;
    xcb_window_t target; /* the only window that may get input, or XCB_NONE */
    xcb_atom_t atoms[ATOM_COUNT];
    int unsynced_count;
    int delay_ms;                                               /* before the next event */
    bool keys_down[UINT8_MAX + 1], buttons_down[UINT8_MAX + 1]; /* by this connection */
    bool is_closing; /* the server is stopping, but brief waits are to go on */

    /* Gets every event, so that others can paste from us whatever we are waiting for. */
    void (*observe)(void *context, const xcb_generic_event_t *event);
    void *context;
};

typedef bool event_test(const xcb_generic_event_t *event, const void *context);

static inline int event_type(const xcb_generic_event_t *event)
{
    return event->response_type & 0x7f;
}

/* Opens a further connection to the display. */
int x11_client_connect(const struct x11_client *client, struct x11_connection *out,
                       struct error *err);

/* FAULT_UNSUPPORTED if the display lacks XTEST or XKB. */
int x11_client_open(struct x11_client *client, struct error *err);

/* 0 while the display answers and the server is not stopping. */
int x11_client_check(const struct x11_client *client, struct error *err);

/* Returns `fault`, unless x11_client_check finds a deeper cause and describes that instead. */
static inline int x11_client_explain(const struct x11_client *client, int fault, struct error *err)
{
    int status = x11_client_check(client, err);
    return status < 0 ? status : fault;
}

/* A round trip. */
void x11_client_sync(struct x11_client *client);

/* One event of XTEST: `detail` is a keycode or a button. A press and a release with no round trip
 * between go out in one write, so the key cannot repeat though we are paused or killed. */
void x11_client_fake_input(struct x11_client *client, uint8_t type, uint8_t detail, int x, int y);

/* The next event that passes the test, which the caller frees. NULL if that time comes first, or
 * if x11_client_check fails. */
xcb_generic_event_t *x11_client_await(struct x11_client *client, int64_t until_us, event_test *test,
                                      const void *context);

/* Takes in events, and sleeps until there are more, until that time or until wake_fd is readable.
 */
void x11_client_idle(struct x11_client *client, int64_t until_us);

/* A window that is never shown, and reports changes of its properties and its size. */
xcb_window_t x11_client_create_window(struct x11_client *client);

/* To the program that made the window. */
void x11_client_send_event(struct x11_client *client, xcb_window_t window, const void *event,
                           size_t size);

/* For a request with so much data that sending it might block. */
void x11_client_set_property(struct x11_client *client, xcb_window_t window, xcb_atom_t property,
                             xcb_atom_t type, int item_bits, const void *items, size_t count);
