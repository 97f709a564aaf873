/* Hands libmicrohttpd the connections of a second socket, since it listens on one alone. */
#pragma once

#include <microhttpd.h>

#include "base/error.h"

struct side_door;

/* Borrows the socket, which listens and does not block. */
int side_door_open(struct side_door **out, int socket, struct MHD_Daemon *library,
                   struct error *err);
/* Before the library stops. NULL is fine. */
void side_door_close(struct side_door *door);
