#include "input/x11/client.h"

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
    [ATOM_PNG] = CLIPBOARD_PNG_TYPE,
    [ATOM_WM_PROTOCOLS] = "WM_PROTOCOLS",
    [ATOM_NET_WM_PING] = "_NET_WM_PING",
    [ATOM_NET_ACTIVE_WINDOW] = "_NET_ACTIVE_WINDOW",
    [ATOM_NET_SUPPORTING_WM_CHECK] = "_NET_SUPPORTING_WM_CHECK",
    [ATOM_TILECAST] = "_TILECAST",
};

static void sleep_on(int first_fd, int second_fd, int64_t until_us)
{
    struct pollfd fds[] = {{.fd = first_fd, .events = POLLIN}, {.fd = second_fd, .events = POLLIN}};
    poll(fds, COUNT_OF(fds), clock_ms_until(until_us));
}

static int report_silent(const struct x11_client *client, struct error *err)
{
    return error_set(err, FAULT_OFFLINE, "the X server on display %s is not answering",
                     client->name);
}

int x11_client_connect(const struct x11_client *client, struct x11_connection *out,
                       struct error *err)
{
    int abandon_fd = client->options->abandon_fd;
    struct connector *connector;
    int status = connector_start(&connector, client->name, err);
    if (status < 0)
        return status;
    sleep_on(connector_fd(connector), abandon_fd, clock_now_us() + X11_TIMEOUT_US);
    xcb_connection_t *xcb;
    int screen_number;
    status = connector_result(connector, &xcb, &screen_number, err);
    connector_release(connector);
    if (status == FAULT_PENDING)
        return report_silent(client, err);
    if (status == 0)
        status = x11_connection_open(out, xcb, screen_number, abandon_fd, err);
    return status < 0 ? FAULT_OFFLINE : 0;
}

static int start_extensions(struct x11_client *client, struct error *err)
{
    struct x11_connection *conn = &client->conn;
    xcb_prefetch_extension_data(conn->xcb, &xcb_test_id);
    xcb_prefetch_extension_data(conn->xcb, &xcb_xkb_id);
    x11_sync(conn);
    if (!x11_is_up(conn))
        return report_silent(client, err);
    bool has_test = xcb_get_extension_data(conn->xcb, &xcb_test_id)->present;
    if (!has_test || !xcb_get_extension_data(conn->xcb, &xcb_xkb_id)->present)
        return error_set(err, FAULT_UNSUPPORTED,
                         "display %s takes no input: it lacks the extension %s", client->name,
                         has_test ? "XKEYBOARD" : "XTEST");
    client->setup = *xcb_get_setup(conn->xcb);
    client->xkb = *xcb_get_extension_data(conn->xcb, &xcb_xkb_id);
    free(X11_ASK(conn, xkb_use_extension, 1, 0));
    /* A window manager that holds the server during a drag must still get the button's release. */
    xcb_test_grab_control(conn->xcb, true);
    return 0;
}

int x11_client_open(struct x11_client *client, struct error *err)
{
    int status = x11_client_connect(client, &client->conn, err);
    if (status < 0)
        return status;
    status = start_extensions(client, err);
    if (status == 0) {
        client->window = x11_client_create_window(client);
        client->window_width = 1;
        memset(client->keys_down, 0, sizeof client->keys_down);
        memset(client->buttons_down, 0, sizeof client->buttons_down);
        /* Programs answer a ping with a message to the root, each with one of these masks. */
        uint32_t events = XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY | XCB_EVENT_MASK_STRUCTURE_NOTIFY;
        xcb_change_window_attributes(client->conn.xcb, client->conn.screen->root, XCB_CW_EVENT_MASK,
                                     &events);
        for (int i = 0; i < ATOM_COUNT; i++)
            client->atoms[i] = x11_atom(&client->conn, atom_names[i], true);
        status = x11_client_check(client, err);
    }
    if (status < 0)
        x11_connection_close(&client->conn);
    return status;
}

int x11_client_check(const struct x11_client *client, struct error *err)
{
    if (*client->options->stopping && !client->is_closing)
        return error_set(err, FAULT_CANCELLED, "the server is stopping");
    if (!client->conn.xcb || x11_is_lost(&client->conn))
        return error_set(err, FAULT_OFFLINE, "lost the connection to display %s", client->name);
    return client->conn.silent ? report_silent(client, err) : 0;
}

void x11_client_sync(struct x11_client *client)
{
    x11_sync(&client->conn);
    client->unsynced_count = 0;
}

void x11_client_fake_input(struct x11_client *client, uint8_t type, uint8_t detail, int x, int y)
{
    struct x11_connection *conn = &client->conn;
    /* A silent server gets releases alone, so that nothing else happens when it wakes. */
    bool is_release = type == XCB_KEY_RELEASE || type == XCB_BUTTON_RELEASE;
    if (!conn->xcb || (conn->silent && !is_release))
        return;
    if (type != XCB_MOTION_NOTIFY) {
        bool *down = type <= XCB_KEY_RELEASE ? client->keys_down : client->buttons_down;
        down[detail] = !is_release;
    }
    xcb_test_fake_input(conn->xcb, type, detail, (uint32_t)client->delay_ms, conn->screen->root,
                        (int16_t)x, (int16_t)y, 0);
    client->delay_ms = 0;
    if (++client->unsynced_count >= MAX_UNSYNCED && is_release)
        x11_client_sync(client);
}

/* Takes in the events that are here, up to the first that passes the test. */
static xcb_generic_event_t *take_events(struct x11_client *client, event_test *test,
                                        const void *context)
{
    for (;;) {
        x11_flush(&client->conn);
        xcb_generic_event_t *event = x11_next_event(&client->conn);
        if (!event)
            return NULL;
        client->observe(client->context, event);
        if (test && test(event, context))
            return event;
        free(event);
    }
}

xcb_generic_event_t *x11_client_await(struct x11_client *client, int64_t until_us, event_test *test,
                                      const void *context)
{
    while (x11_client_check(client, &(struct error){0}) == 0) {
        xcb_generic_event_t *event = take_events(client, test, context);
        int64_t now_us = clock_now_us();
        if (event || now_us >= until_us)
            return event;
        sleep_on(xcb_get_file_descriptor(client->conn.xcb), -1,
                 until_us < now_us + STOP_CHECK_US ? until_us : now_us + STOP_CHECK_US);
    }
    return NULL;
}

void x11_client_idle(struct x11_client *client, int64_t until_us)
{
    struct x11_connection *conn = &client->conn;
    if (conn->xcb)
        take_events(client, NULL, NULL);
    bool listens = conn->xcb && !x11_is_lost(conn);
    sleep_on(listens ? xcb_get_file_descriptor(conn->xcb) : -1, client->options->wake_fd, until_us);
}

xcb_window_t x11_client_create_window(struct x11_client *client)
{
    struct x11_connection *conn = &client->conn;
    xcb_window_t window = xcb_generate_id(conn->xcb);
    uint32_t events = XCB_EVENT_MASK_PROPERTY_CHANGE | XCB_EVENT_MASK_STRUCTURE_NOTIFY;
    xcb_create_window(conn->xcb, 0, window, conn->screen->root, -1, -1, 1, 1, 0,
                      XCB_WINDOW_CLASS_INPUT_ONLY, XCB_COPY_FROM_PARENT, XCB_CW_EVENT_MASK,
                      &events);
    return window;
}

void x11_client_send_event(struct x11_client *client, xcb_window_t window, const void *event,
                           size_t size)
{
    char whole[32] = {0};
    memcpy(whole, event, size);
    xcb_send_event(client->conn.xcb, false, window, XCB_EVENT_MASK_NO_EVENT, whole);
}

void x11_client_set_property(struct x11_client *client, xcb_window_t window, xcb_atom_t property,
                             xcb_atom_t type, int item_bits, const void *items, size_t count)
{
    struct x11_connection *conn = &client->conn;
    watchdog_cross(&conn->watchdog);
    xcb_change_property(conn->xcb, XCB_PROP_MODE_REPLACE, window, property, type,
                        (uint8_t)item_bits, (uint32_t)count, items);
    watchdog_cross(&conn->watchdog);
}
