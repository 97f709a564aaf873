/* Finds out when programs have dealt with the input sent to them, by their answer to a message that
 * follows it. Most toolkits answer _NET_WM_PING. Plain Xlib programs, like xterm and Swing, answer
 * a MappingNotify by asking the X server for the keymap, which RECORD shows.
 *
 * A set of programs is a mask, with a bit for each place in the list. */
#pragma once

#include "input/x11/client.h"

#define PROGRAMS_MAX 32

struct x11_program {
    xcb_window_t window; /* the one to ask */
    bool takes_pings;
    bool has_answered; /* ever */
    bool is_behind;    /* as far as we know */
    int64_t input_us;  /* when it was last sent any */
    uint32_t question; /* the number of the one that is open, or 0 */
    int repeats;       /* of its tag */
    int reminders;     /* of that question, after a silence */
    int64_t asked_us;
};

/* A zeroed struct, given its client, knows none. */
struct x11_programs {
    struct x11_client *client;
    struct x11_program list[PROGRAMS_MAX];
    uint32_t question_count;
    struct x11_connection record; /* the connection that RECORD writes to, while it is needed */
    unsigned record_request;
};

/* Notes that input has gone to a window, and gives its program: the empty set for XCB_NONE. */
uint32_t programs_note(struct x11_programs *programs, xcb_window_t window);
/* Likewise for keys during a grab. X does not tell whose that is, so nobody can answer until it is
 * over. Then the program with the focus does, since it gets any keys that the grab has held up. */
uint32_t programs_note_grab(struct x11_programs *programs);

uint32_t programs_taking_pings(const struct x11_programs *programs);

/* Those that have not shown that they have caught up. One that may have no way to show it is left
 * out once it has had `trust_us` to do so. */
uint32_t programs_behind(const struct x11_programs *programs, int64_t trust_us);

/* Asks those of the set that are behind, and waits until one or more answer or close, or until that
 * time. Returns those of the set that are still behind. */
uint32_t programs_ask(struct x11_programs *programs, uint32_t set, int64_t until_us);

/* Likewise until all have answered. False if they have not. */
bool programs_await(struct x11_programs *programs, uint32_t set, int64_t until_us);

/* As a seat's await_programs, for the program under the pointer and that of `other`, if any. */
int programs_await_pointed(struct x11_programs *programs, xcb_window_t other, int64_t until_us,
                           struct error *err);

/* Xlib misses a change of the keymap that comes while it fetches that. This tells of it again.
 * Those that take pings must have answered since the change. */
void programs_tell_of_keymap(struct x11_programs *programs, uint32_t set);

void programs_observe(struct x11_programs *programs, const xcb_generic_event_t *event);

/* Gives up on the open questions, and closes the second connection. */
void programs_stop_asking(struct x11_programs *programs);
