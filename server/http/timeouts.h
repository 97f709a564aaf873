/* Cuts the connections whose requests come too slowly. libmicrohttpd times out silence alone, so a
 * byte now and then would hold a connection for ever. While all connections are taken, it also cuts
 * those that are over a second old, so that new clients get in. */
#pragma once

#include <microhttpd.h>
#include <stdbool.h>

#include "base/error.h"

#define REQUEST_TIMEOUT_S 10u

struct timeouts;

int timeouts_start(struct timeouts **out, int connection_limit, struct error *err);
/* After the last connection has closed. NULL is fine. */
void timeouts_stop(struct timeouts *timeouts);

/* For MHD_OPTION_NOTIFY_CONNECTION, with the timeouts as its context. */
void timeouts_follow(void *context, struct MHD_Connection *connection, void **deadline,
                     enum MHD_ConnectionNotificationCode change);

/* Gives the connection REQUEST_TIMEOUT_S from now, as a new one has. */
void timeout_renew(struct MHD_Connection *connection);
void timeout_disarm(struct MHD_Connection *connection);

/* An exempt connection is not cut to make room. That is for control, and for what another limit
 * counts. */
void timeout_exempt(struct MHD_Connection *connection, bool is_exempt);
