/* Finds out when a program has dealt with all the keys sent to it so far.
 *
 * A program looks a key up in the keymap as it is when it gets round to it, not as it was when the
 * key was pressed. So a loan may only end once the program has caught up, which shows in its answer
 * to a message sent after the keys. Toolkits answer _NET_WM_PING. Plain Xlib programs, like xterm,
 * answer a MappingNotify by asking the server for the keymap, which RECORD shows. */
#pragma once

#include "input/x11/session.h"

/* A zeroed struct has asked nothing. */
struct echo {
    xcb_window_t window; /* the one that was asked */
    bool by_ping;
    bool awaited;
    uint32_t serial;
    uint32_t program; /* that markers were last sent to */
    int asks_each;    /* marker */
    int unanswered;   /* of those asks, from this question and earlier ones; below 0 if more came */
    bool is_learning;
    int64_t asked_us, answered_us;

    struct link tap; /* the connection that RECORD writes to */
    bool tap_tried;
    unsigned tap_request;
};

/* Asks the program that keys go to now. */
void echo_ask(struct echo *echo, struct session *session);

/* Whether the last question has been answered, by that time. */
bool echo_wait(struct echo *echo, struct session *session, int64_t until_us);

void echo_observe(struct echo *echo, const struct session *session,
                  const xcb_generic_event_t *event);
void echo_close(struct echo *echo);

/* Waits a moment for the window manager to deal with a click, which may move the focus. */
void echo_await_window_manager(struct session *session);
