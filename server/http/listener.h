/* The listening socket. */
#pragma once

#include "server/settings/settings.h"

struct listener {
    int fd;           /* -1 once the daemon has taken it */
    int twin_fd;      /* for the IPv6 address of the same name, or below 0 */
    int peer_user_fd; /* if only our own user and root may connect; else below 0 */
    const char *path; /* of a Unix socket, or NULL */
    char url[320];
};

/* Call it before the process has other threads: it changes the umask for a moment. */
int listener_open(struct listener *listener, const struct settings *settings, struct error *err);
void listener_close(struct listener *listener);
