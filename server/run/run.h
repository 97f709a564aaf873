/* tilecast run: a command on a private display, with a server and a recording.
 *
 *     tilecast run ─┬─ witness                 in the caller's process group
 *                   └─ keeper ─┬─ COMMAND      in that group too; the rest are not
 *                              ├─ Xvfb
 *                              └─ server
 */
#pragma once

#include "server/settings/invocation.h"

/* Returns the exit status. */
int run_supervise(const struct invocation *call);
