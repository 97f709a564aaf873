/* Asks the kernel which user owns the other end of a TCP connection on this machine. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

/* Returns a socket to ask through, once the kernel has rightly named the owner of `listening`. An
 * error says why it cannot be relied on here. */
int peer_user_open(int listening, struct error *err);

/* False if the other end is not an open socket of this network namespace. */
bool peer_user_find(int kernel, int connection, uid_t *out);
