#pragma once

#include "server/settings/settings.h"

/* Runs the server until SIGTERM or SIGINT, and returns the exit status. Call it before the process
 * has other threads. */
int serve_run(const struct settings *settings);
