#include "input/x11/manager.h"

#include <stdlib.h>

#include "capture/x11/window_facts.h"
#include "capture/x11/windows.h"
#include "input/x11/windows.h"

#define POLL_US (5 * US_PER_MS)
#define ANIMATION_TIMEOUT_US (2 * US_PER_S)
#define PLACE_TIMEOUT_US US_PER_S

/* From EWMH. */
#define FROM_PAGER 2 /* the source of a request that a manager takes as the user's own */

/* From ICCCM. */
#define ICONIC_STATE 3
enum {
    HINTS_FLAGS = 0,
    HINTS_INPUT = 1,
    HINTS_HAS_INPUT = 1,
    SIZE_HINTS_WIDTH_STEP = 9,
    SIZE_HINTS_HEIGHT_STEP = 10,
    SIZE_HINTS_GRAVITY = 17,
    SIZE_HINTS_HAS_STEPS = 1 << 6,
    SIZE_HINTS_HAS_GRAVITY = 1 << 9,
};

static xcb_atom_t atom(struct x11_client *client, const char *name)
{
    return x11_atom(&client->conn, name, true);
}

bool manager_is_present(struct x11_client *client)
{
    struct x11_connection *conn = &client->conn;
    xcb_get_property_reply_t *check =
        property_get(conn, conn->screen->root, client->atoms[ATOM_NET_SUPPORTING_WM_CHECK]);
    bool is_present = property_count(check) && window_exists(conn, property_item(check, 0));
    free(check);
    return is_present;
}

static xcb_client_message_event_t message(xcb_window_t window, xcb_atom_t type,
                                          const uint32_t data[5])
{
    return (xcb_client_message_event_t){
        .response_type = XCB_CLIENT_MESSAGE,
        .format = 32,
        .window = window,
        .type = type,
        .data.data32 = {data[0], data[1], data[2], data[3], data[4]}};
}

static void send_request(struct x11_client *client, xcb_window_t window, xcb_atom_t type,
                         const uint32_t data[5])
{
    xcb_client_message_event_t request = message(window, type, data);
    xcb_send_event(client->conn.xcb, false, client->conn.screen->root,
                   XCB_EVENT_MASK_SUBSTRUCTURE_REDIRECT | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY,
                   (const char *)&request);
}

void manager_activate(struct x11_client *client, xcb_window_t window)
{
    send_request(client, window, client->atoms[ATOM_NET_ACTIVE_WINDOW], (uint32_t[5]){FROM_PAGER});
}

static int sync_manager(struct x11_client *client, struct error *err)
{
    if (window_manager_sync(client, clock_now_us() + PROGRAM_TIMEOUT_US))
        return 0;
    return x11_client_explain(
        client, error_set(err, FAULT_TIMEOUT, "the window manager is not answering"), err);
}

static bool lists(struct x11_client *client, xcb_window_t window, const char *property,
                  const char *item)
{
    xcb_get_property_reply_t *list = property_get(&client->conn, window, atom(client, property));
    bool has = property_has(list, atom(client, item));
    free(list);
    return has;
}

static bool takes_keys(struct x11_client *client, xcb_window_t window)
{
    xcb_get_property_reply_t *hints = property_get(&client->conn, window, XCB_ATOM_WM_HINTS);
    bool refuses =
        property_item(hints, HINTS_FLAGS) & HINTS_HAS_INPUT && !property_item(hints, HINTS_INPUT);
    free(hints);
    return !refuses || lists(client, window, "WM_PROTOCOLS", "WM_TAKE_FOCUS");
}

/* A program that cannot be asked loses its connection, as with a window manager's close button. */
static int close_window(struct x11_client *client, const struct window *window, struct error *err)
{
    if (lists(client, window->id, "WM_PROTOCOLS", "WM_DELETE_WINDOW")) {
        xcb_client_message_event_t request =
            message(window->id, client->atoms[ATOM_WM_PROTOCOLS],
                    (uint32_t[5]){atom(client, "WM_DELETE_WINDOW")});
        x11_client_send_event(client, window->id, &request, sizeof request);
    } else if (window->is_popup) {
        return error_set(err, FAULT_UNSUPPORTED,
                         "window %u is a menu or the like, which only its program can close: try "
                         "the key Escape",
                         window->id);
    } else {
        xcb_kill_client(client->conn.xcb, window->id);
    }
    return 0;
}

static int change_unmanaged(struct x11_client *client, const struct window *window,
                            enum window_change change, struct error *err)
{
    if (change != WINDOW_FOCUS)
        return error_set(err, FAULT_UNSUPPORTED,
                         window->is_popup ? "no window manager looks after window %u"
                                          : "changing window %u takes a window manager, such as "
                                            "`tilecast run --desktop` starts",
                         window->id);
    xcb_configure_window(client->conn.xcb, window->id, XCB_CONFIG_WINDOW_STACK_MODE,
                         &(uint32_t){XCB_STACK_MODE_ABOVE});
    int status = window_focus(client, window->id, DEVICE_KEYBOARD, err);
    return status < 0 ? status : 1;
}

static void set_maximised(struct x11_client *client, xcb_window_t window, bool on)
{
    send_request(client, window, atom(client, "_NET_WM_STATE"),
                 (uint32_t[5]){on, atom(client, "_NET_WM_STATE_MAXIMIZED_HORZ"),
                               atom(client, "_NET_WM_STATE_MAXIMIZED_VERT"), FROM_PAGER});
}

static void leave_fullscreen(struct x11_client *client, xcb_window_t window)
{
    send_request(client, window, atom(client, "_NET_WM_STATE"),
                 (uint32_t[5]){false, atom(client, "_NET_WM_STATE_FULLSCREEN"), 0, FROM_PAGER});
}

/* Some window managers leave the user on the present workspace, and only mark the window. */
static void show(struct x11_client *client, const struct window *window)
{
    xcb_get_property_reply_t *workspace =
        property_get(&client->conn, window->id, atom(client, "_NET_WM_DESKTOP"));
    if (window->is_hidden && property_count(workspace) && property_item(workspace, 0) != UINT32_MAX)
        send_request(client, client->conn.screen->root, atom(client, "_NET_CURRENT_DESKTOP"),
                     (uint32_t[5]){property_item(workspace, 0)});
    free(workspace);
    manager_activate(client, window->id);
}

int manager_change(struct x11_client *client, const struct window *window,
                   enum window_change change, struct error *err)
{
    if (change == WINDOW_CLOSE)
        return close_window(client, window, err);
    if (window->is_popup || !manager_is_present(client))
        return change_unmanaged(client, window, change, err);
    if (change == WINDOW_MINIMISE)
        send_request(client, window->id, atom(client, "WM_CHANGE_STATE"),
                     (uint32_t[5]){ICONIC_STATE});
    else if (change == WINDOW_FOCUS || window->is_hidden)
        show(client, window);
    bool sets_size = change == WINDOW_MAXIMISE || change == WINDOW_RESTORE;
    if (sets_size && window->is_fullscreen)
        leave_fullscreen(client, window->id);
    if (sets_size)
        set_maximised(client, window->id, change == WINDOW_MAXIMISE);
    int status = sync_manager(client, err);
    return status < 0 ? status : change == WINDOW_FOCUS && !takes_keys(client, window->id);
}

/* Openbox lets an empty frame fly to and from the edge of the screen. */
static bool is_animated(struct x11_connection *conn, xcb_window_t window)
{
    struct window_state own, frame;
    return window_query(conn, window, &own) &&
           window_query(conn, window_top_level(conn, window), &frame) && frame.viewable &&
           (!own.viewable || !rect_contains(frame.place, own.place));
}

int manager_await(struct x11_client *client, const struct window *window, struct error *err)
{
    int status = sync_manager(client, err);
    int64_t until_us = clock_now_us() + ANIMATION_TIMEOUT_US;
    while (status == 0 && is_animated(&client->conn, window->id) && clock_now_us() < until_us) {
        x11_client_await(client, clock_now_us() + POLL_US, NULL, NULL);
        status = x11_client_check(client, err);
    }
    return status;
}

struct size_hints {
    int width_step, height_step; /* a terminal's size is a whole number of its characters */
    bool is_static;              /* a place is that of the window itself, and not of its frame */
};

static struct size_hints size_hints_of(struct x11_connection *conn, xcb_window_t window)
{
    xcb_get_property_reply_t *words = property_get(conn, window, XCB_ATOM_WM_NORMAL_HINTS);
    uint32_t flags = property_item(words, HINTS_FLAGS);
    struct size_hints hints = {1, 1};
    if (flags & SIZE_HINTS_HAS_STEPS) {
        hints.width_step = max_int((uint16_t)property_item(words, SIZE_HINTS_WIDTH_STEP), 1);
        hints.height_step = max_int((uint16_t)property_item(words, SIZE_HINTS_HEIGHT_STEP), 1);
    }
    hints.is_static = flags & SIZE_HINTS_HAS_GRAVITY &&
                      property_item(words, SIZE_HINTS_GRAVITY) == XCB_GRAVITY_STATIC;
    free(words);
    return hints;
}

static int given_or(int given, int present)
{
    return given == PLACEMENT_KEEP ? present : given;
}

static bool is_near(struct rect got, struct rect given, struct size_hints hints)
{
    return got.x == given_or(given.x, got.x) && got.y == given_or(given.y, got.y) &&
           abs(got.width - given_or(given.width, got.width)) < hints.width_step &&
           abs(got.height - given_or(given.height, got.height)) < hints.height_step;
}

/* It keeps the window's own gravity, since openbox would later shift a window placed with another.
 */
static int request_place(struct x11_client *client, const struct window *window, struct rect place,
                         struct error *err)
{
    const int members[] = {place.x, place.y, place.width, place.height};
    uint32_t request[5] = {0}, values[4], mask = 0;
    for (int i = 0, count = 0; i < 4; i++) {
        if (members[i] == PLACEMENT_KEEP)
            continue;
        if (abs(members[i]) > INT16_MAX)
            return error_set(err, FAULT_INVALID, "X has no place or size past %d pixels",
                             INT16_MAX);
        request[i + 1] = values[count++] = (uint32_t)members[i];
        mask |= XCB_CONFIG_WINDOW_X << i;
    }
    request[0] = mask << 8 | FROM_PAGER << 12;
    if (!window->is_popup && manager_is_present(client))
        send_request(client, window->id, atom(client, "_NET_MOVERESIZE_WINDOW"), request);
    else
        xcb_configure_window(client->conn.xcb, window->id, mask, values);
    return sync_manager(client, err);
}

int manager_place(struct x11_client *client, const struct window *window, struct rect place,
                  struct error *err)
{
    struct x11_connection *conn = &client->conn;
    struct size_hints hints = size_hints_of(conn, window->id);
    struct rect asked = place;
    int x = asked.x = given_or(place.x, window->place.x);
    int y = asked.y = given_or(place.y, window->place.y);
    if (!hints.is_static)
        asked = rect_moved(asked, window->frame.x - window->content.x,
                           window->frame.y - window->content.y);
    int status = request_place(client, window, asked, err);
    /* Window managers differ in how they count borders, shadows and the rarer gravities. */
    struct window_state now;
    if (status == 0 && window_query(conn, window->id, &now) &&
        (now.place.x != x || now.place.y != y))
        status =
            request_place(client, window, rect_moved(asked, x - now.place.x, y - now.place.y), err);
    int64_t until_us = clock_now_us() + PLACE_TIMEOUT_US;
    while (status == 0 && window_query(conn, window->id, &now) &&
           !is_near(now.place, place, hints)) {
        if (clock_now_us() > until_us)
            return error_set(err, FAULT_INVALID,
                             "window %u is now %dx%d at %d,%d on the screen, which is the nearest "
                             "that its program and the window manager allow",
                             window->id, now.place.width, now.place.height, now.place.x,
                             now.place.y);
        x11_client_await(client, clock_now_us() + POLL_US, NULL, NULL);
        status = x11_client_check(client, err);
    }
    return status;
}
