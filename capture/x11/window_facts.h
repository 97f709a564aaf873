/* What a window's properties say about it, as ICCCM and EWMH define them. */
#pragma once

#include "capture/window.h"
#include "capture/x11/connection.h"

/* Those before EWMH_PROPERTY_COUNT are read of every window. */
enum ewmh_atom {
    EWMH_NAME,
    EWMH_OLD_NAME,
    EWMH_CLASS,
    EWMH_OWNER,
    EWMH_TYPE,
    EWMH_STATE,
    EWMH_OLD_STATE,
    EWMH_WORKSPACE,
    EWMH_FRAME_EXTENTS,
    EWMH_SHADOW_EXTENTS,
    EWMH_KEY,
    EWMH_PROPERTY_COUNT,

    EWMH_CLIENT_LIST = EWMH_PROPERTY_COUNT,
    EWMH_CURRENT_WORKSPACE,
    EWMH_UTF8_STRING,
    EWMH_COMPOUND_TEXT,
    EWMH_HIDDEN,
    EWMH_MAXIMISED_WIDTH,
    EWMH_MAXIMISED_HEIGHT,
    EWMH_FULLSCREEN,
    EWMH_FIRST_TYPE,
    EWMH_ATOM_COUNT = EWMH_FIRST_TYPE + 13,
};

struct facts_reader {
    struct x11_connection *conn;
    xcb_atom_t atoms[EWMH_ATOM_COUNT];
    struct error title_error; /* empty, unless a title needs a library that is missing */
};

void facts_reader_open(struct facts_reader *reader, struct x11_connection *conn);

/* Fills in a window that has its `id` and `is_popup`, but for its focus. False if it has closed, or
 * is still to be shown for the first time. */
bool window_read_facts(struct facts_reader *reader, struct window *window);

/* Of the client that made it, or 0. */
pid_t window_read_pid(struct x11_connection *conn, xcb_window_t window);

/* X gives a closed window's id to the next one, so a window also gets a random key, which this
 * makes if need be. It is kept in a property of the window, and so outlives a restart of tilecast.
 * It is empty if there is no such window. */
void window_key_get(struct x11_connection *conn, xcb_window_t window, char key[WINDOW_KEY_SIZE]);

/* A property's reply, which the caller frees, or NULL. */
xcb_get_property_reply_t *property_get(struct x11_connection *conn, xcb_window_t window,
                                       xcb_atom_t name);

/* Of a property of 32-bit items, which may be NULL. An item that it lacks is 0. */
int property_count(const xcb_get_property_reply_t *property);
uint32_t property_item(const xcb_get_property_reply_t *property, int index);
bool property_has(const xcb_get_property_reply_t *property, uint32_t item);
