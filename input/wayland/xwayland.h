/* Xwayland stamps each event with the time at which it gets round to it, which after a new keymap
 * or on a busy machine is much later. X programs judge double clicks and auto-repeat by those
 * stamps. So a seat also connects to Xwayland, only to ask how far it has got. */
#pragma once

#include "input/x11/session.h"

/* A zeroed struct is one that is not connected. */
struct xwayland {
    struct session x11;
    char name[16];
    int64_t searched_us;
};

/* Whether the compositor at the other end of `fd` has an Xwayland that admits us. It connects if
 * need be, but never to one that the compositor would first have to start. */
bool xwayland_is_running(struct xwayland *xwayland, const struct seat_options *options, int fd);

/* Returns once it has taken what the compositor has sent it. */
int xwayland_sync(struct xwayland *xwayland, struct error *err);
