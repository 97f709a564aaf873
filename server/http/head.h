/* What HTTP/1.1 asks of a request's head, and libmicrohttpd lets pass. */
#pragma once

#include "server/http/request.h"

/* It bounds a request's head, and is how much of a stream goes out at once. */
#define CONNECTION_MEMORY_BYTES ((size_t)128 << 10)

/* Sets the request's host, and makes its path one that starts at the root. FAULT_HEAD_TOO_LARGE if
 * the head leaves the library no room for that of a reply. */
int head_read(struct request *request, const char *version, struct error *err);
