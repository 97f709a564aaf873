/* The parent of everything in a run. It leaves the caller's session, so neither Ctrl-C nor a
 * SIGKILL to the process group reaches it, and it clears up however the run ends. */
#pragma once

#include "server/run/folder.h"
#include "server/run/takings.h"
#include "server/settings/invocation.h"

/* What the caller's process has made ready. */
struct charge {
    const struct invocation *call;
    struct folder folder;
    struct takings takings;
    int link_fd;   /* gives each struct relayed_signal, and ends if that process is killed */
    int signal_fd; /* the relay's */
};

/* Returns the run's exit status. */
int keeper_run(struct charge *charge);
