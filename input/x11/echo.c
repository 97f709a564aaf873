#include "input/x11/echo.h"

#include <stdlib.h>
#include <xcb/record.h>
#include <xcb/xcbext.h>
#include <xcb/xkb.h>

#define MAX_DEPTH 32
#define MAX_PROTOCOLS 32
/* A real change of the keymap gets the same answer as a marker. With this many,
 * such strays cannot pass for the whole. */
#define MARKER_COUNT 24
#define STRAGGLERS_US 1000
#define LEARNING_US                                                                                \
    (50 * US_PER_MS) /* of silence, before the first answer is taken to be whole                   \
                      */
#define OVERESTIMATED_US (2 * US_PER_S) /* others' changes of the keymap can inflate the count */
#define FORGOTTEN_US (5 * US_PER_S)     /* by then, the program with that id may be another */
#define RECORD_FROM_CLIENT 1
#define LOOK_EVERY_US 500
#define WINDOW_MANAGER_PATIENCE_US (250 * US_PER_MS)

static xcb_window_t window_under_pointer(struct link *link, xcb_window_t window)
{
    for (int depth = 0; depth < MAX_DEPTH; depth++) {
        xcb_query_pointer_reply_t *reply =
            link_reply(link, xcb_query_pointer(link->xcb, window).sequence);
        xcb_window_t child = reply ? reply->child : XCB_NONE;
        free(reply);
        if (!child)
            break;
        window = child;
    }
    return window;
}

/* XCB_NONE if keys go to no window. */
static xcb_window_t window_of_keys(struct link *link)
{
    xcb_get_input_focus_reply_t *reply = link_reply(link, xcb_get_input_focus(link->xcb).sequence);
    xcb_window_t focus = reply ? reply->focus : XCB_NONE, root = link->screen->root;
    free(reply);
    if (focus == XCB_INPUT_FOCUS_POINTER_ROOT || focus == root)
        focus = window_under_pointer(link, root);
    return focus == root ? XCB_NONE : focus;
}

static bool takes_pings(struct session *session, xcb_window_t window)
{
    struct link *link = &session->link;
    xcb_get_property_reply_t *reply = link_reply(
        link, xcb_get_property(link->xcb, false, window, session->atoms[ATOM_WM_PROTOCOLS],
                               XCB_ATOM_ATOM, 0, MAX_PROTOCOLS)
                  .sequence);
    bool found = false;
    for (uint32_t i = 0; reply && reply->format == 32 && i < reply->value_len; i++)
        found |=
            ((xcb_atom_t *)xcb_get_property_value(reply))[i] == session->atoms[ATOM_NET_WM_PING];
    free(reply);
    return found;
}

/* The window, or the nearest one around it, that takes pings; or XCB_NONE. */
static xcb_window_t window_to_ping(struct session *session, xcb_window_t window)
{
    struct link *link = &session->link;
    while (window && !takes_pings(session, window)) {
        xcb_query_tree_reply_t *reply =
            link_reply(link, xcb_query_tree(link->xcb, window).sequence);
        window = reply ? reply->parent : XCB_NONE;
        free(reply);
    }
    return window;
}

static void open_tap(struct echo *echo, struct session *session)
{
    struct link *tap = &echo->tap;
    echo->tap_tried = true;
    if (session_dial(session, tap, &(struct error){0}) < 0)
        return;
    xcb_prefetch_extension_data(tap->xcb, &xcb_record_id);
    link_sync(tap);
    if (!link_is_up(tap) || !xcb_get_extension_data(tap->xcb, &xcb_record_id)->present) {
        link_close(tap);
        return;
    }
    uint8_t xkb = xcb_get_extension_data(session->link.xcb, &xcb_xkb_id)->major_opcode;
    xcb_record_range_t requests = {
        .ext_requests = {{xkb, xkb}, {XCB_XKB_GET_MAP, XCB_XKB_GET_MAP}}};
    xcb_record_client_spec_t clients = XCB_RECORD_CS_ALL_CLIENTS;
    xcb_record_context_t context = xcb_generate_id(tap->xcb);
    xcb_record_create_context(tap->xcb, context, 0, 1, 1, &clients, &requests);
    echo->tap_request = xcb_record_enable_context(tap->xcb, context).sequence;
    free(link_reply(tap, echo->tap_request));
}

static int markers_answered(const struct echo *echo, const xcb_record_enable_context_reply_t *reply)
{
    if (reply->category != RECORD_FROM_CLIENT || reply->xid_base != echo->program)
        return 0;
    return xcb_record_enable_context_data_length(reply) / (int)sizeof(xcb_xkb_get_map_request_t);
}

static void read_tap(struct echo *echo)
{
    while (link_is_up(&echo->tap)) {
        void *reply = NULL;
        watchdog_cross(&echo->tap.watchdog);
        xcb_poll_for_reply(echo->tap.xcb, echo->tap_request, &reply, NULL);
        watchdog_cross(&echo->tap.watchdog);
        if (!reply)
            return;
        int count = markers_answered(echo, reply);
        echo->unanswered -= count;
        if (count)
            echo->answered_us = clock_now_us();
        free(reply);
    }
}

static void send_ping(const struct echo *echo, struct session *session)
{
    struct link *link = &session->link;
    uint32_t events = XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY; /* the answer goes to the root */
    xcb_change_window_attributes(link->xcb, link->screen->root, XCB_CW_EVENT_MASK, &events);
    xcb_client_message_event_t ping = {
        .response_type = XCB_CLIENT_MESSAGE,
        .format = 32,
        .window = echo->window,
        .type = session->atoms[ATOM_WM_PROTOCOLS],
        .data.data32 = {session->atoms[ATOM_NET_WM_PING], echo->serial, echo->window}};
    session_send_event(session, echo->window, &ping, sizeof ping);
}

static void send_markers(struct echo *echo, struct session *session)
{
    if (!echo->tap_tried)
        open_tap(echo, session);
    xcb_mapping_notify_event_t marker = {.response_type = XCB_MAPPING_NOTIFY,
                                         .request = XCB_MAPPING_KEYBOARD,
                                         .first_keycode =
                                             xcb_get_setup(session->link.xcb)->min_keycode,
                                         .count = 1};
    uint32_t program = echo->window & ~xcb_get_setup(session->link.xcb)->resource_id_mask;
    bool is_same = program == echo->program && clock_now_us() < echo->asked_us + FORGOTTEN_US;
    /* A program may ask several times for each marker: xterm does four. What it gave beyond the
     * count that was expected tells how many. */
    echo->is_learning = !is_same;
    echo->asks_each = is_same ? echo->asks_each + max_int(-echo->unanswered, 0) / MARKER_COUNT : 1;
    echo->unanswered =
        echo->asks_each * MARKER_COUNT + (is_same ? max_int(echo->unanswered, 0) : 0);
    echo->program = program;
    echo->asked_us = clock_now_us();
    for (int i = 0; echo->tap.xcb && i < MARKER_COUNT; i++)
        session_send_event(session, echo->window, &marker, sizeof marker);
}

void echo_ask(struct echo *echo, struct session *session)
{
    int surplus = min_int(echo->unanswered, 0);
    read_tap(echo);
    echo->unanswered =
        max_int(echo->unanswered, surplus); /* others change the keymap between questions */
    xcb_window_t typed_in = window_of_keys(&session->link);
    xcb_window_t pinged = window_to_ping(session, typed_in);
    echo->window = pinged ? pinged : typed_in;
    echo->by_ping = pinged;
    echo->awaited = typed_in;
    echo->serial++;
    if (pinged)
        send_ping(echo, session);
    else if (typed_in)
        send_markers(echo, session);
    link_flush(&session->link);
}

void echo_observe(struct echo *echo, const struct session *session,
                  const xcb_generic_event_t *event)
{
    const xcb_client_message_event_t *message = (const void *)event;
    if (event_type(event) == XCB_CLIENT_MESSAGE && echo->by_ping &&
        message->data.data32[0] == session->atoms[ATOM_NET_WM_PING] &&
        message->data.data32[1] == echo->serial)
        echo->awaited = false;
}

static bool is_answered(const xcb_generic_event_t *event, const void *echo)
{
    (void)event;
    return !((const struct echo *)echo)->awaited;
}

bool echo_wait(struct echo *echo, struct session *session, int64_t until_us)
{
    struct link *link = &session->link;
    while (echo->awaited && session_check(session, &(struct error){0}) == 0) {
        free(session_await(session, clock_now_us() + LOOK_EVERY_US, is_answered, echo));
        /* A window that has closed will not answer. The round trip also makes RECORD write. */
        void *geometry = link_reply(link, xcb_get_geometry(link->xcb, echo->window).sequence);
        echo->awaited &= geometry || !link_is_up(link);
        free(geometry);
        read_tap(echo);
        if (!echo->by_ping && echo->asks_each > 1 && echo->unanswered > 0 &&
            echo->answered_us > echo->asked_us &&
            clock_now_us() > echo->answered_us + OVERESTIMATED_US) {
            echo->program = 0;
            echo->awaited = false;
        }
        /* What strays have left unanswered must not count for the next question. */
        if (!echo->by_ping && echo->tap.xcb && echo->unanswered <= 0 &&
            clock_now_us() >= echo->answered_us + (echo->is_learning ? LEARNING_US : STRAGGLERS_US))
            echo->awaited = false;
        if (clock_now_us() >= until_us)
            break;
    }
    return !echo->awaited;
}

void echo_close(struct echo *echo)
{
    link_close(&echo->tap);
    *echo = (struct echo){0};
}

static bool is_configured(const xcb_generic_event_t *event, const void *window)
{
    return event_type(event) == XCB_CONFIGURE_NOTIFY &&
           ((const xcb_configure_notify_event_t *)event)->window == *(const xcb_window_t *)window;
}

/* A request to resize a window goes to the manager, if there is one, and queues behind the click.
 */
void echo_await_window_manager(struct session *session)
{
    xcb_window_t window = session_create_window(session);
    xcb_configure_window(session->link.xcb, window, XCB_CONFIG_WINDOW_WIDTH, &(uint32_t){2});
    free(session_await(session, clock_now_us() + WINDOW_MANAGER_PATIENCE_US, is_configured,
                       &window));
    xcb_destroy_window(session->link.xcb, window);
}
