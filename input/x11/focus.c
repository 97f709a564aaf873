#include "input/x11/windows.h"

#include <stdlib.h>

#include "capture/x11/popups.h"
#include "capture/x11/windows.h"
#include "input/x11/manager.h"

#define TIMEOUT_US (2 * US_PER_S)
#define HOVER_TIMEOUT_US (100 * US_PER_MS)
#define POLL_US (5 * US_PER_MS)

/* Who has the menus, lockers and other unmanaged windows that are showing above the target. */
enum cover {
    COVER_NONE,
    COVER_OWN,
    COVER_FOREIGN,
};

/* Where a device's input would go. */
enum route {
    TO_TARGET,
    TO_OTHER_WINDOW,
    TO_GRABBER,
};

static bool belongs(struct x11_connection *conn, xcb_window_t window, xcb_window_t target)
{
    for (; window && window != conn->screen->root; window = window_parent(conn, window)) {
        if (window == target || popup_belongs(conn, window, target))
            return true;
    }
    return false;
}

static bool is_shown_unmanaged(struct x11_connection *conn, xcb_window_t window)
{
    unsigned asked[] = {xcb_get_window_attributes(conn->xcb, window).sequence,
                        xcb_get_geometry(conn->xcb, window).sequence};
    xcb_get_window_attributes_reply_t *attributes = x11_reply(conn, asked[0]);
    xcb_get_geometry_reply_t *place = x11_reply(conn, asked[1]);
    bool is_shown = attributes && place && attributes->override_redirect &&
                    attributes->map_state == XCB_MAP_STATE_VIEWABLE &&
                    attributes->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT &&
                    place->x + place->width > 1 && place->y + place->height > 1;
    free(attributes);
    free(place);
    return is_shown;
}

/* The topmost decides. */
static enum cover cover_of(struct x11_connection *conn, xcb_window_t target)
{
    xcb_window_t top_level = window_top_level(conn, target);
    xcb_query_tree_reply_t *tree = X11_ASK(conn, query_tree, conn->screen->root);
    enum cover cover = COVER_NONE;
    for (int i = tree ? tree->children_len : 0; i-- > 0 && cover == COVER_NONE;) {
        xcb_window_t window = xcb_query_tree_children(tree)[i];
        bool is_frame = window == top_level && window != target;
        if (!is_frame && is_shown_unmanaged(conn, window))
            cover = belongs(conn, window, target) ? COVER_OWN : COVER_FOREIGN;
        if (window == top_level)
            break;
    }
    free(tree);
    return cover;
}

/* X does not tell who has a grab. It is taken for the target's if that has a menu open, or has the
 * focus with no other's menu or locker above it. */
static enum route route_of(struct x11_client *client, xcb_window_t target, enum device device)
{
    struct x11_connection *conn = &client->conn;
    bool is_keys = device == DEVICE_KEYBOARD;
    if (device != DEVICE_NONE && device_is_grabbed(client, device)) {
        enum cover cover = cover_of(conn, target);
        if (cover == COVER_FOREIGN ||
            (cover == COVER_NONE && !belongs(conn, window_with_focus(conn), target)))
            return TO_GRABBER;
        if (is_keys)
            return TO_TARGET;
    }
    xcb_window_t window = is_keys ? window_with_focus(conn) : window_under_pointer(conn);
    return belongs(conn, window, target) ? TO_TARGET : TO_OTHER_WINDOW;
}

static void move_into(struct x11_client *client, xcb_window_t window)
{
    struct x11_connection *conn = &client->conn;
    struct window_state state, screen;
    if (!window_query(conn, window, &state) || !window_query(conn, conn->screen->root, &screen))
        return;
    struct rect part = rect_intersect(state.place, screen.place);
    x11_client_fake_input(client, XCB_MOTION_NOTIFY, 0, part.x + part.width / 2,
                          part.y + part.height / 2);
}

static void activate(struct x11_client *client, xcb_window_t window, enum device device)
{
    struct x11_connection *conn = &client->conn;
    if (manager_is_present(client)) {
        manager_activate(client, window);
        return;
    }
    xcb_configure_window(conn->xcb, window, XCB_CONFIG_WINDOW_STACK_MODE,
                         &(uint32_t){XCB_STACK_MODE_ABOVE});
    /* To set the focus where it follows the pointer would leave it stuck to this window. */
    if (!focus_follows_pointer(conn))
        xcb_set_input_focus(conn->xcb, XCB_INPUT_FOCUS_POINTER_ROOT, window, XCB_CURRENT_TIME);
    else if (device == DEVICE_KEYBOARD && !belongs(conn, window_under_pointer(conn), window))
        move_into(client, window);
}

static int refuse(struct x11_client *client, xcb_window_t window, const char *why,
                  struct error *err)
{
    int status = x11_client_check(client, err);
    if (status == 0 && !window_exists(&client->conn, window))
        return error_set(err, FAULT_NO_WINDOW, "window 0x%x has closed", window);
    return status < 0 ? status : error_set(err, FAULT_HIDDEN, "window 0x%x %s", window, why);
}

int window_focus(struct x11_client *client, xcb_window_t window, enum device device,
                 struct error *err)
{
    struct x11_connection *conn = &client->conn;
    int status = x11_client_check(client, err);
    if (status < 0 || !window || window == conn->screen->root)
        return status;
    bool is_keys = device == DEVICE_KEYBOARD, has_asked = false;
    int64_t until_us = clock_now_us() + (device == DEVICE_NONE ? HOVER_TIMEOUT_US : TIMEOUT_US);
    for (;;) {
        enum route route = route_of(client, window, device);
        bool is_grabbed = route == TO_GRABBER;
        if (route == TO_TARGET || (device == DEVICE_NONE && has_asked))
            return 0;
        if (clock_now_us() > until_us || x11_client_check(client, err) < 0 ||
            !window_exists(conn, window))
            return refuse(client, window,
                          is_grabbed ? "gets no input while another program has grabbed it"
                          : is_keys  ? "could not be given the focus"
                                     : "is not what lies under that point, though it was raised",
                          err);
        if (is_grabbed || has_asked) {
            x11_client_await(client, clock_now_us() + POLL_US, NULL, NULL);
            continue;
        }
        activate(client, window, device);
        window_manager_sync(client, until_us);
        has_asked = true;
    }
}

int window_lock_target(struct x11_client *client, struct error *err)
{
    if (!client->target)
        return 0;
    struct window_state state;
    x11_grab_server(&client->conn);
    if (window_query(&client->conn, client->target, &state) && state.viewable)
        return 0;
    x11_ungrab_server(&client->conn);
    return refuse(client, client->target, "is no longer shown", err);
}

void window_unlock_target(struct x11_client *client)
{
    if (client->target)
        x11_ungrab_server(&client->conn);
}
