/* The parent of everything in a run; ps shows it as tilecast-keeper. It leaves the caller's
 * session, so neither Ctrl-C nor a SIGKILL to the process group reaches it, and it cleans up
 * however the run ends. */
#pragma once

#include "server/formats/live_recording.h"
#include "server/run/session.h"
#include "server/run/xvfb.h"
#include "server/settings/invocation.h"

/* What the caller's process has made ready. */
struct run_setup {
    const struct invocation *call;
    struct xvfb_files files;
    struct session session;
    struct live_recording recording; /* closed without -o */
    int parent_fd; /* gives each struct forwarded_signal, and ends if that process is killed */
    int signal_fd; /* that of the signal forwarder */
};

/* Returns the run's exit status. */
int supervisor_run(struct run_setup *setup);
