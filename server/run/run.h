/* tilecast run: a command on a private display, with a server and a recording.
 *
 *     tilecast run ─┬─ signal probe                   in the caller's process group
 *                   └─ supervisor ─┬─ COMMAND         in that group too; the rest are not
 *                                  ├─ Xvfb
 *                                  ├─ dbus-daemon
 *                                  ├─ window manager  with --desktop, as is the accessibility bus
 *                                  └─ server          it writes the recording
 */
#pragma once

#include "server/settings/invocation.h"

/* Returns the exit status, or an error from before the command. */
int run_command(const struct invocation *call, struct error *err);
