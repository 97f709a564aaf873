#include "input/x11/session.h"

#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <xcb/xkb.h>
#include <xcb/xtest.h>

#include "capture/x11/dial.h"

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

int session_dial(const struct session *session, struct link *out, struct error *err)
{
    int abandon_fd = session->options->abandon_fd;
    struct dial *dial;
    int status = dial_start(&dial, session->name, err);
    if (status < 0)
        return status;
    sleep_on(dial_fd(dial), abandon_fd, clock_now_us() + LINK_PATIENCE_US);
    xcb_connection_t *xcb;
    int screen_number;
    status = dial_result(dial, &xcb, &screen_number, err);
    dial_release(dial);
    if (status == FAULT_PENDING)
        return say_silent(session, err);
    if (status == 0)
        status = link_open(out, xcb, screen_number, abandon_fd, err);
    return status < 0 ? FAULT_OFFLINE : 0;
}

static int start_extensions(struct session *session, struct error *err)
{
    struct link *link = &session->link;
    xcb_prefetch_extension_data(link->xcb, &xcb_test_id);
    xcb_prefetch_extension_data(link->xcb, &xcb_xkb_id);
    link_sync(link);
    if (!link_is_up(link))
        return say_silent(session, err);
    bool has_test = xcb_get_extension_data(link->xcb, &xcb_test_id)->present;
    if (!has_test || !xcb_get_extension_data(link->xcb, &xcb_xkb_id)->present)
        return error_set(err, FAULT_UNSUPPORTED,
                         "display %s takes no input: it lacks the extension %s", session->name,
                         has_test ? "XKEYBOARD" : "XTEST");
    session->setup = *xcb_get_setup(link->xcb);
    session->xkb = *xcb_get_extension_data(link->xcb, &xcb_xkb_id);
    free(link_reply(link, xcb_xkb_use_extension(link->xcb, 1, 0).sequence));
    /* A window manager that holds the server during a drag must still get the button's release. */
    xcb_test_grab_control(link->xcb, true);
    return 0;
}

static void intern_atoms(struct session *session)
{
    unsigned requests[ATOM_COUNT];
    for (int i = 0; i < ATOM_COUNT; i++)
        requests[i] =
            xcb_intern_atom(session->link.xcb, false, strlen(atom_names[i]), atom_names[i])
                .sequence;
    for (int i = 0; i < ATOM_COUNT; i++) {
        xcb_intern_atom_reply_t *reply = link_reply(&session->link, requests[i]);
        session->atoms[i] = reply ? reply->atom : XCB_NONE;
        free(reply);
    }
}

/* Programs answer a ping with a message to the root, each with one of these masks. */
static void watch_root(struct link *link)
{
    uint32_t events = XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY | XCB_EVENT_MASK_STRUCTURE_NOTIFY;
    xcb_change_window_attributes(link->xcb, link->screen->root, XCB_CW_EVENT_MASK, &events);
}

int session_open(struct session *session, struct error *err)
{
    int status = session_dial(session, &session->link, err);
    if (status < 0)
        return status;
    status = start_extensions(session, err);
    if (status == 0) {
        session->window = session_create_window(session);
        session->window_width = 1;
        memset(session->keys_down, 0, sizeof session->keys_down);
        memset(session->buttons_down, 0, sizeof session->buttons_down);
        watch_root(&session->link);
        intern_atoms(session);
        status = session_check(session, err);
    }
    if (status < 0)
        link_close(&session->link);
    return status;
}

int session_check(const struct session *session, struct error *err)
{
    if (*session->options->stopping && !session->is_closing)
        return error_set(err, FAULT_CANCELLED, "the server is stopping");
    if (!session->link.xcb || link_is_lost(&session->link))
        return error_set(err, FAULT_OFFLINE, "lost the connection to display %s", session->name);
    return session->link.silent ? say_silent(session, err) : 0;
}

void session_sync(struct session *session)
{
    link_sync(&session->link);
    session->unsynced_count = 0;
}

void session_fake(struct session *session, uint8_t type, uint8_t detail, int x, int y)
{
    struct link *link = &session->link;
    /* A silent server gets releases alone, so that nothing else happens when it wakes. */
    bool is_release = type == XCB_KEY_RELEASE || type == XCB_BUTTON_RELEASE;
    if (!link->xcb || (link->silent && !is_release))
        return;
    if (type != XCB_MOTION_NOTIFY) {
        bool *down = type <= XCB_KEY_RELEASE ? session->keys_down : session->buttons_down;
        down[detail] = !is_release;
    }
    xcb_test_fake_input(link->xcb, type, detail, (uint32_t)session->delay_ms, link->screen->root,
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
        link_flush(&session->link);
        xcb_generic_event_t *event = link_next_event(&session->link);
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
        sleep_on(xcb_get_file_descriptor(session->link.xcb), -1,
                 until_us < now_us + STOP_CHECK_US ? until_us : now_us + STOP_CHECK_US);
    }
    return NULL;
}

void session_idle(struct session *session, int64_t until_us)
{
    struct link *link = &session->link;
    if (link->xcb)
        take_events(session, NULL, NULL);
    bool listens = link->xcb && !link_is_lost(link);
    sleep_on(listens ? xcb_get_file_descriptor(link->xcb) : -1, session->options->wake_fd,
             until_us);
}

xcb_window_t session_create_window(struct session *session)
{
    struct link *link = &session->link;
    xcb_window_t window = xcb_generate_id(link->xcb);
    uint32_t events = XCB_EVENT_MASK_PROPERTY_CHANGE | XCB_EVENT_MASK_STRUCTURE_NOTIFY;
    xcb_create_window(link->xcb, 0, window, link->screen->root, -1, -1, 1, 1, 0,
                      XCB_WINDOW_CLASS_INPUT_ONLY, XCB_COPY_FROM_PARENT, XCB_CW_EVENT_MASK,
                      &events);
    return window;
}

void session_send_event(struct session *session, xcb_window_t window, const void *event,
                        size_t size)
{
    char whole[32] = {0};
    memcpy(whole, event, size);
    xcb_send_event(session->link.xcb, false, window, XCB_EVENT_MASK_NO_EVENT, whole);
}

void session_set_property(struct session *session, xcb_window_t window, xcb_atom_t property,
                          xcb_atom_t type, int item_bits, const void *items, size_t count)
{
    struct link *link = &session->link;
    watchdog_cross(&link->watchdog);
    xcb_change_property(link->xcb, XCB_PROP_MODE_REPLACE, window, property, type,
                        (uint8_t)item_bits, (uint32_t)count, items);
    watchdog_cross(&link->watchdog);
}
