/* What a compositor has sent that its clients have not read yet. It drops a client whose socket is
 * full, and no protocol warns of that, so this asks the kernel. See sock_diag(7). */
#pragma once

#include <stdint.h>

#define BACKLOG_CLIENTS_MAX 32

/* The clients that are far behind. A zeroed struct is an empty one. */
struct backlog {
    struct unread {
        uint32_t inode, bytes;
    } clients[BACKLOG_CLIENTS_MAX];
    int count;
};

/* `fd` is a connection to the compositor. It is empty if the kernel does not say. */
struct backlog backlog_measure(int fd);

/* 0 if that client is not far behind. */
uint32_t backlog_bytes_of(const struct backlog *backlog, uint32_t inode);

/* The inode of a client that was far behind, and is now further; or 0. */
uint32_t backlog_find_grown(const struct backlog *now, const struct backlog *before);
