/* Cuts the connections whose requests come too slowly. libmicrohttpd times out silence alone, so a
 * byte now and then would hold a connection for ever. While all connections are taken, it also cuts
 * those that are over a second old, so that new clients get in. */
#pragma once

#include <microhttpd.h>
#include <stdbool.h>

#include "base/error.h"

#define REQUEST_PATIENCE_S 10u

struct deadlines;

int deadlines_start(struct deadlines **out, int connection_limit, struct error *err);
/* After the last connection has closed. NULL is fine. */
void deadlines_stop(struct deadlines *deadlines);

/* For MHD_OPTION_NOTIFY_CONNECTION, with the deadlines as its context. */
void deadlines_follow(void *context, struct MHD_Connection *connection, void **deadline,
                      enum MHD_ConnectionNotificationCode change);

/* Gives the connection REQUEST_PATIENCE_S from now, as a new one has. */
void deadline_renew(struct MHD_Connection *connection);
void deadline_lift(struct MHD_Connection *connection);

/* A spared connection is not cut to make room. That is for control, and for what another limit
 * counts. */
void deadline_spare(struct MHD_Connection *connection, bool spared);
