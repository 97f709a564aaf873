/* One attempt to connect to a display. xcb_connect waits without limit for a frozen server, a name
 * or a route, so it runs on a thread of its own. */
#pragma once

#include <xcb/xcb.h>

#include "base/error.h"

struct connector;

int connector_start(struct connector **out, const char *display, struct error *err);

/* Readable once the attempt is over. */
int connector_fd(const struct connector *connector);

/* Hands over the connection. FAULT_PENDING while the attempt lasts, FAULT_REFUSED if the server
 * refused it or is full, FAULT_FAILED if there is no server. */
int connector_result(struct connector *connector, xcb_connection_t **xcb, int *screen_number,
                     struct error *err);

/* Does not wait: an attempt that still lasts cleans up after itself. NULL is fine. */
void connector_release(struct connector *connector);
