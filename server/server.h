/* A whole server, for a program to hold: the capture loop, HTTP and a recorder.
 *
 *     server_start → server_wait_until_ready → ... → server_stop → server_join → server_free
 *
 * A process may hold any number. A server works on threads of its own, which take no signals. It
 * changes no signal handler, limit or variable of the process, and logs through `settings->log`. If
 * the limit on open files is below daemon_files_wanted, it takes fewer clients. */
#pragma once

#include "server/http/listener.h"
#include "server/recorder.h"

struct server;

struct server_options {
    const struct settings *settings; /* it must outlive the server */
    /* NULL to listen where the settings say. The server takes it, on failure too. */
    const struct listener *listener;
    struct recorder_options recorder; /* zeroed to record nothing */
};

/* Returns once it listens. Requests wait in the socket's backlog until it is ready. */
int server_start(struct server **out, const struct server_options *options, struct error *err);

/* Waits until the source is open, and any recording has its first picture. FAULT_INVALID means that
 * a setting is at fault, and FAULT_CANCELLED that the server was stopped first. */
int server_wait_until_ready(struct server *server, struct error *err);

/* With the token, if the server had to make one. */
const char *server_url(const struct server *server);

/* For the holder's own jobs, once it is ready. Calls `use`, which must free them, unless the loop
 * has ended: that is FAULT_CANCELLED. Several threads take turns. */
typedef int loop_user(struct loop *loop, void *context, struct error *err);
int server_use_loop(struct server *server, loop_user *use, void *context, struct error *err);

/* For a source that had no picture when the server started. */
int server_start_recorder(struct server *server, struct recorder_options options,
                          struct error *err);

/* Asks it to stop, and does not wait. Safe from any thread, and in a signal handler. */
void server_stop(struct server *server);

/* Waits until it has stopped and its recording is written. Returns the error that stopped it, if
 * one did. */
int server_join(struct server *server, struct error *err);

/* After the join: whether a worker is still in a long task, such as coding a large PNG. That cannot
 * be interrupted, so server_free would wait for it. A process may exit instead. */
bool server_is_busy(struct server *server);

/* Stops and joins it, if that is still to do. NULL is fine. */
void server_free(struct server *server);
