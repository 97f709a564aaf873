/* The HTTP server: libmicrohttpd on one thread, which never waits for anything but its sockets. */
#pragma once

#include "server/http/listener.h"
#include "server/loop/loop.h"

struct daemon;

/* The limit on open files that so many clients need. */
int daemon_files_wanted(int max_clients);

/* As many of --max-clients as the limit on open files allows, with connections to spare. */
int daemon_fit_clients(const struct settings *settings);

/* Takes the listener's socket. */
int daemon_start(struct daemon **out, const struct settings *settings, struct loop *loop,
                 struct listener *listener, struct error *err);

/* Closes the control sockets, and gives open requests a moment to send the rest of their replies.
 * NULL is fine. */
void daemon_drain(struct daemon *daemon);

/* The loop must be joined and not busy: libmicrohttpd aborts if it stops with a connection
 * suspended. NULL is fine. */
void daemon_stop(struct daemon *daemon);

/* Makes libmicrohttpd's TLS library ready for use. It has nothing to do, except in `make dist`,
 * where packaging/tls_on_demand.c replaces it. */
int tls_library_load(struct error *err);
