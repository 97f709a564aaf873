/* The run's server, in a process of its own so that nothing in it can harm the command. It is
 * forked and not executed, which keeps its tokens out of every command line. */
#pragma once

#include "server/formats/recording_writer.h"
#include "server/run/command.h"
#include "server/settings/settings.h"

/* A zeroed struct is one that is not running. */
struct server_process {
    pid_t pid;
    int report_fd;
    char viewer_url[160]; /* with the view token, unless that is the user's own */

    /* What it has reported. */
    bool is_ready, has_stopped;
    struct error error, recording_error; /* empty for none */
};

/* Listens, and starts a server on that socket for the display of `environment`, to which it adds
 * the URL and the token. `recording` may be NULL. */
int server_process_start(struct server_process *server, const struct settings *settings,
                         const char *framebuffer, struct recording_writer *recording,
                         struct environment *environment, struct error *err);

/* For when report_fd is readable. Returns false once the process has ended. */
bool server_process_read(struct server_process *server);

/* For whoever has reaped it, and read its last reports. It says in `end` how it ended. */
void server_process_ended(struct server_process *server, int wait_status, struct error *end);
