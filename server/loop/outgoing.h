/* Counts the coded bytes that are alive in the process. A client that stops reading keeps what it
 * was being sent, so their sum needs a limit of its own. Safe from any thread. */
#pragma once

#include <stddef.h>

#define OUTGOING_MAX_MB 1024

void outgoing_add(size_t size);
void outgoing_remove(size_t size);
size_t outgoing_bytes(void);
