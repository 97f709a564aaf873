/* Where input would go, and how to make it go to one window. A window that closes meanwhile counts
 * as none. */
#pragma once

#include "input/x11/client.h"

/* Some window managers answer nothing while a window is dragged. */
#define MANAGER_TIMEOUT_US US_PER_S

/* The innermost one, or XCB_NONE over the root. */
xcb_window_t window_under_pointer(struct x11_connection *conn);
/* The process of that window, or 0. */
pid_t process_under_pointer(struct x11_connection *conn);

/* The one that keys go to unless the keyboard is grabbed, or XCB_NONE. */
xcb_window_t window_with_focus(struct x11_connection *conn);

/* Whether keys go to whatever is under the pointer, as they do with no window manager. */
bool focus_follows_pointer(struct x11_connection *conn);

xcb_window_t window_with_selection(struct x11_connection *conn, xcb_atom_t selection);

/* XCB_NONE for the root. */
xcb_window_t window_parent(struct x11_connection *conn, xcb_window_t window);

bool window_exists(struct x11_connection *conn, xcb_window_t window);

/* What all ids of the connection that made the window have in common. */
static inline uint32_t window_owner(const struct x11_client *client, xcb_window_t window)
{
    return window & ~client->setup.resource_id_mask;
}

/* Whether some program has grabbed the device, as menus and screen lockers do. */
bool device_is_grabbed(struct x11_client *client, enum device device);

/* The source of a drag keeps its grabs for a while after the drop, and swallows all input. This
 * gives up after a few seconds, since a drag may also have left a menu open. */
void await_end_of_drag(struct x11_client *client);

/* Waits until the window manager, if there is one, has dealt with all that it has been sent. False
 * if that time comes first. */
bool window_manager_sync(struct x11_client *client, int64_t until_us);

/* As a seat's `focus`. A window's menus and dialogs count as the window. With XCB_NONE it does
 * nothing. */
int window_focus(struct x11_client *client, xcb_window_t window, enum device device,
                 struct error *err);

/* Input sent between these cannot reach another window because the client's target has closed: X
 * serves no other program meanwhile. After a failure there is nothing to unlock. */
int window_lock_target(struct x11_client *client, struct error *err);
void window_unlock_target(struct x11_client *client);
