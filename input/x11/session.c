#include "input/x11/session.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xkb.h>
#include <xcb/xtest.h>

#include "capture/x11/connector.h"

/* So many requests fit XCB's buffer, which then is only written where the watchdog sees it. */
#define MAX_UNSYNCED 256
#define STOP_CHECK_US (50 * US_PER_MS)

static const char *const atom_names[ATOM_COUNT] = {
    [ATOM_CLIPBOARD] = "CLIPBOARD",
    [ATOM_TARGETS] = "TARGETS",
    [ATOM_TIMESTAMP] = "TIMESTAMP",
    [ATOM_MULTIPLE] = "MULTIPLE",
    [ATOM_INCR] = "INCR",
    [ATOM_UTF8_STRING] = "UTF8_STRING",
    [ATOM_TEXT] = "TEXT",
    [ATOM_PLAIN] = "text/plain",
    [ATOM_PLAIN_UTF8] = "text/plain;charset=utf-8",
    [ATOM_WM_PROTOCOLS] = "WM_PROTOCOLS",
    [ATOM_NET_WM_PING] = "_NET_WM_PING",
    [ATOM_NET_ACTIVE_WINDOW] = "_NET_ACTIVE_WINDOW",
    [ATOM_NET_SUPPORTING_WM_CHECK] = "_NET_SUPPORTING_WM_CHECK",
    [ATOM_TILECAST] = "_TILECAST",
};

static void sleep_on(int first_fd, int second_fd, int64_t until_us)
{
    struct pollfd fds[] = {{.fd = first_fd, .events = POLLIN}, {.fd = second_fd, .events = POLLIN}};
    int64_t left_ms = (until_us - clock_now_us()) / US_PER_MS + 1;
    poll(fds, COUNT_OF(fds), left_ms > INT_MAX ? -1 : max_int((int)left_ms, 0));
}

static int say_silent(const struct session *session, struct error *err)
{
    return error_set(err, FAULT_OFFLINE, "the X server on display %s is not answering",
                     session->name);
}

int session_dial(const struct session *session, struct x11_connection *out, struct error *err)
{
    int abandon_fd = session->options->abandon_fd;
    struct connector *connector;
    int status = connector_start(&connector, session->name, err);
    if (status < 0)
        return status;
    sleep_on(connector_fd(connector), abandon_fd, clock_now_us() + X11_TIMEOUT_US);
    xcb_connection_t *xcb;
    int screen_number;
    status = connector_result(connector, &xcb, &screen_number, err);
    connector_release(connector);
    if (status == FAULT_PENDING)
        return say_silent(session, err);
    if (status == 0)
        status = x11_connection_open(out, xcb, screen_number, abandon_fd, err);
    return status < 0 ? FAULT_OFFLINE : 0;
}

static int start_extensions(struct session *session, struct error *err)
{
    struct x11_connection *conn = &session->conn;
    xcb_prefetch_extension_data(conn->xcb, &xcb_test_id);
    xcb_prefetch_extension_data(conn->xcb, &xcb_xkb_id);
    x11_sync(conn);
    if (!x11_is_up(conn))
        return say_silent(session, err);
    bool has_test = xcb_get_extension_data(conn->xcb, &xcb_test_id)->present;
    if (!has_test || !xcb_get_extension_data(conn->xcb, &xcb_xkb_id)->present)
        return error_set(err, FAULT_UNSUPPORTED,
                         "display %s takes no input: it lacks the extension %s", session->name,
                         has_test ? "XKEYBOARD" : "XTEST");
    session->setup = *xcb_get_setup(conn->xcb);
    session->xkb = *xcb_get_extension_data(conn->xcb, &xcb_xkb_id);
    free(x11_reply(conn, xcb_xkb_use_extension(conn->xcb, 1, 0).sequence));
    /* A window manager that holds the server during a drag must still get the button's release. */
    xcb_test_grab_control(conn->xcb, true);
    return 0;
}

static void intern_atoms(struct session *session)
{
    unsigned requests[ATOM_COUNT];
    for (int i = 0; i < ATOM_COUNT; i++)
        requests[i] =
            xcb_intern_atom(session->conn.xcb, false, strlen(atom_names[i]), atom_names[i])
                .sequence;
    for (int i = 0; i < ATOM_COUNT; i++) {
        xcb_intern_atom_reply_t *reply = x11_reply(&session->conn, requests[i]);
        session->atoms[i] = reply ? reply->atom : XCB_NONE;
        free(reply);
    }
}

/* Programs answer a ping with a message to the root, each with one of these masks. */
static void watch_root(struct x11_connection *conn)
{
    uint32_t events = XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY | XCB_EVENT_MASK_STRUCTURE_NOTIFY;
    xcb_change_window_attributes(conn->xcb, conn->screen->root, XCB_CW_EVENT_MASK, &events);
}

int session_open(struct session *session, struct error *err)
{
    int status = session_dial(session, &session->conn, err);
    if (status < 0)
        return status;
    status = start_extensions(session, err);
    if (status == 0) {
        session->window = session_create_window(session);
        session->window_width = 1;
        memset(session->keys_down, 0, sizeof session->keys_down);
        memset(session->buttons_down, 0, sizeof session->buttons_down);
        watch_root(&session->conn);
        intern_atoms(session);
        status = session_check(session, err);
    }
    if (status < 0)
        x11_connection_close(&session->conn);
    return status;
}

int session_check(const struct session *session, struct error *err)
{
    if (*session->options->stopping && !session->is_closing)
        return error_set(err, FAULT_CANCELLED, "the server is stopping");
    if (!session->conn.xcb || x11_is_lost(&session->conn))
        return error_set(err, FAULT_OFFLINE, "lost the connection to display %s", session->name);
    return session->conn.silent ? say_silent(session, err) : 0;
}

void session_sync(struct session *session)
{
    x11_sync(&session->conn);
    session->unsynced_count = 0;
}

void session_fake(struct session *session, uint8_t type, uint8_t detail, int x, int y)
{
    struct x11_connection *conn = &session->conn;
    /* A silent server gets releases alone, so that nothing else happens when it wakes. */
    bool is_release = type == XCB_KEY_RELEASE || type == XCB_BUTTON_RELEASE;
    if (!conn->xcb || (conn->silent && !is_release))
        return;
    if (type != XCB_MOTION_NOTIFY) {
        bool *down = type <= XCB_KEY_RELEASE ? session->keys_down : session->buttons_down;
        down[detail] = !is_release;
    }
    xcb_test_fake_input(conn->xcb, type, detail, (uint32_t)session->delay_ms, conn->screen->root,
                        (int16_t)x, (int16_t)y, 0);
    session->delay_ms = 0;
    if (++session->unsynced_count >= MAX_UNSYNCED && is_release)
        session_sync(session);
}

/* Takes in the events that are here, up to the first that passes the test. */
static xcb_generic_event_t *take_events(struct session *session, event_test *test,
                                        const void *context)
{
    for (;;) {
        x11_flush(&session->conn);
        xcb_generic_event_t *event = x11_next_event(&session->conn);
        if (!event)
            return NULL;
        if (session->observe)
            session->observe(session->context, event);
        if (test && test(event, context))
            return event;
        free(event);
    }
}

xcb_generic_event_t *session_await(struct session *session, int64_t until_us, event_test *test,
                                   const void *context)
{
    while (session_check(session, &(struct error){0}) == 0) {
        xcb_generic_event_t *event = take_events(session, test, context);
        int64_t now_us = clock_now_us();
        if (event || now_us >= until_us)
            return event;
        sleep_on(xcb_get_file_descriptor(session->conn.xcb), -1,
                 until_us < now_us + STOP_CHECK_US ? until_us : now_us + STOP_CHECK_US);
    }
    return NULL;
}

void session_idle(struct session *session, int64_t until_us)
{
    struct x11_connection *conn = &session->conn;
    if (conn->xcb)
        take_events(session, NULL, NULL);
    bool listens = conn->xcb && !x11_is_lost(conn);
    sleep_on(listens ? xcb_get_file_descriptor(conn->xcb) : -1, session->options->wake_fd,
             until_us);
}

xcb_window_t session_create_window(struct session *session)
{
    struct x11_connection *conn = &session->conn;
    xcb_window_t window = xcb_generate_id(conn->xcb);
    uint32_t events = XCB_EVENT_MASK_PROPERTY_CHANGE | XCB_EVENT_MASK_STRUCTURE_NOTIFY;
    xcb_create_window(conn->xcb, 0, window, conn->screen->root, -1, -1, 1, 1, 0,
                      XCB_WINDOW_CLASS_INPUT_ONLY, XCB_COPY_FROM_PARENT, XCB_CW_EVENT_MASK,
                      &events);
    return window;
}

void session_send_event(struct session *session, xcb_window_t window, const void *event,
                        size_t size)
{
    char whole[32] = {0};
    memcpy(whole, event, size);
    xcb_send_event(session->conn.xcb, false, window, XCB_EVENT_MASK_NO_EVENT, whole);
}

void session_set_property(struct session *session, xcb_window_t window, xcb_atom_t property,
                          xcb_atom_t type, int item_bits, const void *items, size_t count)
{
    struct x11_connection *conn = &session->conn;
    watchdog_cross(&conn->watchdog);
    xcb_change_property(conn->xcb, XCB_PROP_MODE_REPLACE, window, property, type,
                        (uint8_t)item_bits, (uint32_t)count, items);
    watchdog_cross(&conn->watchdog);
}
