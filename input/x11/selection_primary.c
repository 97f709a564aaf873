#include "input/x11/selection.h"

#include <stdlib.h>
#include <xcb/xfixes.h>

#include "input/x11/windows.h"

/* In WM_NORMAL_HINTS. */
#define HINT_HAS_INCREMENTS (1 << 6)
#define HINT_WIDTH_INCREMENT 9

void primary_connect(struct primary_selection *primary, struct x11_client *client)
{
    if (client->conn.has.xfixes)
        xcb_xfixes_select_selection_input(client->conn.xcb, client->window, XCB_ATOM_PRIMARY,
                                          XCB_XFIXES_SELECTION_EVENT_MASK_SET_SELECTION_OWNER);
    *primary = (struct primary_selection){0};
    primary->changed_time = server_time(client);
}

void primary_observe(struct primary_selection *primary, struct x11_client *client,
                     const xcb_generic_event_t *event)
{
    const struct x11_extensions *has = &client->conn.has;
    if (!has->xfixes || event_type(event) != has->first_xfixes_event + XCB_XFIXES_SELECTION_NOTIFY)
        return;
    const xcb_xfixes_selection_notify_event_t *change = (const void *)event;
    primary->changed_time = change->selection_timestamp;
    bool is_later = (int32_t)(primary->changed_time - primary->text_time) > 0;
    if (is_later && change->owner && change->owner != client->window)
        primary->text_time = 0;
}

/* XCB_NONE if there is none, or if it is ours. */
static xcb_window_t other_owner(struct x11_client *client)
{
    struct x11_connection *conn = &client->conn;
    xcb_get_selection_owner_reply_t *reply =
        x11_reply(conn, xcb_get_selection_owner(conn->xcb, XCB_ATOM_PRIMARY).sequence);
    xcb_window_t owner = reply ? reply->owner : XCB_NONE;
    free(reply);
    return owner == client->window ? XCB_NONE : owner;
}

int primary_offer(struct primary_selection *primary, struct selection_owner *owner,
                  struct x11_client *client, const struct bytes *text, struct error *err)
{
    int status = selection_owner_set_text(owner, SELECTION_PRIMARY, text, err);
    if (status < 0)
        return status;
    primary->text_time = server_time(client);
    /* With the earliest time that X accepts, so that a program which has yet to read the keys that
     * select its text still wins. */
    if (!other_owner(client))
        selection_owner_claim(owner, client, SELECTION_PRIMARY, primary->changed_time);
    return x11_client_check(client, err);
}

/* Events that come with the time may show that our text is out of date. */
static void claim(struct primary_selection *primary, struct selection_owner *owner,
                  struct x11_client *client)
{
    xcb_timestamp_t now = server_time(client);
    if (primary->text_time)
        selection_owner_claim(owner, client, SELECTION_PRIMARY, now);
}

void primary_before_middle_button(struct primary_selection *primary, struct selection_owner *owner,
                                  struct x11_client *client)
{
    if (primary->text_time && x11_is_up(&client->conn))
        claim(primary, owner, client);
}

static bool is_shift_down(struct x11_connection *conn)
{
    xcb_query_pointer_reply_t *reply =
        x11_reply(conn, xcb_query_pointer(conn->xcb, conn->screen->root).sequence);
    bool is_down = reply && reply->mask & XCB_MOD_MASK_SHIFT;
    free(reply);
    return is_down;
}

/* A terminal asks to be resized by whole characters. */
static bool is_in_terminal(struct x11_connection *conn, xcb_window_t window)
{
    bool found = false;
    for (; window && !found; window = window_parent(conn, window)) {
        xcb_get_property_reply_t *reply =
            x11_reply(conn, xcb_get_property(conn->xcb, false, window, XCB_ATOM_WM_NORMAL_HINTS,
                                             XCB_ATOM_WM_SIZE_HINTS, 0, HINT_WIDTH_INCREMENT + 1)
                                .sequence);
        if (reply && reply->format == 32 && reply->value_len > HINT_WIDTH_INCREMENT) {
            const uint32_t *hints = xcb_get_property_value(reply);
            found = hints[0] & HINT_HAS_INCREMENTS && hints[HINT_WIDTH_INCREMENT] > 1;
        }
        free(reply);
    }
    return found;
}

/* Shift+Insert pastes the primary selection in a terminal, and the clipboard elsewhere. */
void primary_before_insert_key(struct primary_selection *primary, struct selection_owner *owner,
                               struct x11_client *client)
{
    struct x11_connection *conn = &client->conn;
    if (!primary->text_time || !x11_is_up(conn) || !is_shift_down(conn))
        return;
    xcb_window_t focus = window_with_focus(conn);
    bool has_selection = window_owner(client, focus) == window_owner(client, other_owner(client));
    if (!has_selection || is_in_terminal(conn, focus))
        claim(primary, owner, client);
}
