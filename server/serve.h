/* `tilecast serve`: a process that does nothing but hold a server. `run` forks one too. */
#pragma once

#include "server/server.h"

/* Raises the limit on open files, starts a server that SIGTERM and SIGINT will stop, and waits
 * until it is ready. After a failure, *out may still be a server, or NULL. */
int serve_start(struct server **out, const struct server_options *options, struct error *err);

/* Frees a server that has stopped. If a worker is busy, it exits at once with that status. */
void serve_close(struct server *server, int exit_status);

/* Returns the exit status. */
int serve_run(const struct settings *settings);
