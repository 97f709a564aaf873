#include "input/x11/windows.h"

#include <stdlib.h>

#include "capture/x11/window_facts.h"

#define MAX_DEPTH 32
#define WIDTH_COUNT 1000
#define DROP_TIMEOUT_US (3 * US_PER_S)
#define DROP_POLL_US (5 * US_PER_MS)

xcb_window_t window_under_pointer(struct x11_connection *conn)
{
    xcb_window_t window = conn->screen->root;
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
        xcb_query_pointer_reply_t *reply = X11_ASK(conn, query_pointer, window);
        xcb_window_t child = reply ? reply->child : XCB_NONE;
        free(reply);
        if (!child)
            break;
        window = child;
    }
    return window == conn->screen->root ? XCB_NONE : window;
}

pid_t process_under_pointer(struct x11_connection *conn)
{
    xcb_window_t window = window_under_pointer(conn);
    return window ? window_read_pid(conn, window) : 0;
}

/* The root stands for PointerRoot too. */
static xcb_window_t focus_of(struct x11_connection *conn)
{
    xcb_get_input_focus_reply_t *reply = x11_reply(conn, xcb_get_input_focus(conn->xcb).sequence);
    xcb_window_t focus = reply ? reply->focus : XCB_NONE;
    free(reply);
    return focus == XCB_INPUT_FOCUS_POINTER_ROOT ? conn->screen->root : focus;
}

xcb_window_t window_with_focus(struct x11_connection *conn)
{
    xcb_window_t focus = focus_of(conn);
    return focus == conn->screen->root ? window_under_pointer(conn) : focus;
}

bool focus_follows_pointer(struct x11_connection *conn)
{
    return focus_of(conn) == conn->screen->root;
}

xcb_window_t window_with_selection(struct x11_connection *conn, xcb_atom_t selection)
{
    xcb_get_selection_owner_reply_t *reply = X11_ASK(conn, get_selection_owner, selection);
    xcb_window_t owner = reply ? reply->owner : XCB_NONE;
    free(reply);
    return owner;
}

xcb_window_t window_parent(struct x11_connection *conn, xcb_window_t window)
{
    xcb_query_tree_reply_t *reply = X11_ASK(conn, query_tree, window);
    xcb_window_t parent = reply ? reply->parent : XCB_NONE;
    free(reply);
    return parent;
}

bool window_exists(struct x11_connection *conn, xcb_window_t window)
{
    return x11_error_code(conn, xcb_get_geometry(conn->xcb, window).sequence) == 0;
}

/* A grab on a window that is not shown always fails, so it disturbs nobody, and X says why. */
bool device_is_grabbed(struct x11_client *client, enum device device)
{
    struct x11_connection *conn = &client->conn;
    const uint8_t mode = XCB_GRAB_MODE_ASYNC;
    unsigned request =
        device == DEVICE_KEYBOARD
            ? xcb_grab_keyboard(conn->xcb, false, client->window, XCB_CURRENT_TIME, mode, mode)
                  .sequence
            : xcb_grab_pointer(conn->xcb, false, client->window, 0, mode, mode, XCB_NONE, XCB_NONE,
                               XCB_CURRENT_TIME)
                  .sequence;
    xcb_grab_pointer_reply_t *reply = x11_reply(conn, request); /* the two replies are alike */
    bool is_grabbed = reply && reply->status == XCB_GRAB_STATUS_ALREADY_GRABBED;
    free(reply);
    return is_grabbed;
}

void await_end_of_drag(struct x11_client *client)
{
    int64_t until_us = clock_now_us() + DROP_TIMEOUT_US;
    while (
        clock_now_us() < until_us && x11_client_check(client, &(struct error){0}) == 0 &&
        (device_is_grabbed(client, DEVICE_POINTER) || device_is_grabbed(client, DEVICE_KEYBOARD)))
        x11_client_await(client, clock_now_us() + DROP_POLL_US, NULL, NULL);
}

static bool is_configured(const xcb_generic_event_t *event, const void *context)
{
    const struct x11_client *client = context;
    const xcb_configure_notify_event_t *change = (const void *)event;
    return event_type(event) == XCB_CONFIGURE_NOTIFY && change->window == client->window &&
           change->width == client->window_width;
}

/* A request to resize a window goes to the manager, and queues behind its other events. Each has
 * another width, so that no late answer passes for the next. */
bool window_manager_sync(struct x11_client *client, int64_t until_us)
{
    client->window_width = client->window_width % WIDTH_COUNT + 1;
    xcb_configure_window(client->conn.xcb, client->window, XCB_CONFIG_WINDOW_WIDTH,
                         &client->window_width);
    xcb_generic_event_t *event = x11_client_await(client, until_us, is_configured, client);
    bool answered = event;
    free(event);
    return answered;
}
