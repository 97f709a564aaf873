/* The thread that serves the control sockets. It waits for nothing but them, its eventfd and its
 * next deadline, so it notes when each event arrives however busy the loop is. */
#pragma once

#include "server/control/connection.h"
#include "server/loop/loop.h"

struct control_thread;

int control_thread_start(struct control_thread **out, const struct settings *settings,
                         struct loop *loop, struct error *err);

/* Takes the socket, and copies the reply to its handshake. From any thread. */
void control_thread_add(struct control_thread *thread, struct upgraded_socket socket,
                        const char *head);

/* After the loop's end. It closes every socket, and those that are added later. NULL is fine, and
 * so is a second call. */
void control_thread_stop(struct control_thread *thread);
void control_thread_free(struct control_thread *thread);
