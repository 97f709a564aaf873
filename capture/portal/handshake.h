/* The calls that lead to a session, and what their answers hold. All run under the portal's lock.
 */
#pragma once

#include "capture/portal/portal.h"

void handshake_begin(struct portal *portal);
/* Takes the Response signal of the request that is under way. */
void handshake_hear_response(struct portal *portal, sd_bus_message *signal);
