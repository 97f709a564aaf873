/* The run's server, in a process of its own so that nothing in it can harm the command. It is
 * forked and not executed, which keeps its tokens out of every command line. */
#pragma once

#include <sys/types.h>

#include "server/api/secret.h"
#include "server/run/environment.h"
#include "server/settings/settings.h"

/* A zeroed struct is one that is not running. */
struct own_server {
    pid_t pid;
    int log_fd;
    struct error line; /* of its log, so far */
    struct error last_words;

    struct secret view_token, control_token;
    const char *token;             /* the strongest that it takes */
    struct listen_address address; /* how to reach it, once it is ready */
    bool is_ready;
};

/* The settings must outlive it. */
int own_server_start(struct own_server *server, const struct settings *settings,
                     const struct environment *environment, struct error *err);

/* For when log_fd is readable. */
void own_server_read_log(struct own_server *server);

/* Fills in the URL and the token. */
void own_server_describe(const struct own_server *server, struct environment *environment);

/* Sends a request, and returns the socket once the head of a 200 reply is read. `headers` are whole
 * lines. Later reads wait without limit. */
int own_server_ask(const struct own_server *server, const char *method_and_path,
                   const char *headers, struct error *err);

/* For whoever has reaped it. It says how it ended. */
struct error own_server_bury(struct own_server *server, int wait_status);
