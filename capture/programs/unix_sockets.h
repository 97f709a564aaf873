/* The Unix sockets of our network namespace, as `ss -x` lists them. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"

#define SOCKET_NAME_BYTES 108

struct unix_socket {
    uint32_t inode, peer;  /* that of its other end, or 0 */
    uint32_t unread_bytes; /* of what it has sent, as the kernel counts them */
    bool listens;
    /* What a listener is bound to, which the sockets that it has accepted have too. An abstract
     * name is given without its mark. */
    char name[SOCKET_NAME_BYTES];
};

/* Fills `out` with an array of struct unix_socket. Returns false if the kernel does not tell. */
bool unix_sockets_list(struct bytes *out);
