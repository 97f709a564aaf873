/* The listening socket. */
#pragma once

#include "server/settings/settings.h"

struct listener {
    int fd;           /* -1 once the daemon has taken it */
    int ipv6_fd;      /* for the IPv6 address of the same name, or below 0 */
    int peer_user_fd; /* if only our own user and root may connect; else below 0 */
    const char *path; /* of a Unix socket, or NULL */
    int port;
    char url[320];
};

/* The settings must outlive it. */
int listener_open(struct listener *listener, const struct settings *settings, struct error *err);
/* Removes the file of a Unix socket. Closing does so too. */
void listener_unlink(struct listener *listener);
void listener_close(struct listener *listener);
