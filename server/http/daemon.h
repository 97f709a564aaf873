/* The HTTP server: libmicrohttpd on one thread, which never waits for anything but its sockets. */
#pragma once

#include "server/http/listener.h"
#include "server/loop/loop.h"

struct daemon;

/* As many of `max_clients` as the limit on open files allows, with connections to spare. */
int daemon_fit_clients(int max_clients);

/* Takes the listener's socket. */
int daemon_start(struct daemon **out, const struct settings *settings, struct loop *loop,
                 struct listener *listener, struct error *err);

/* Gives the last words to open requests a moment to go out. */
void daemon_see_off(struct daemon *daemon);

/* The loop must have ended whole: libmicrohttpd aborts if it stops with a connection suspended. */
void daemon_stop(struct daemon *daemon);
