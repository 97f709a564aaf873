/* Writes the clipboard's text into other programs' pipes, as fast as each reads. */
#pragma once

#include <poll.h>
#include <stdbool.h>

#include "base/bytes.h"

#define TRANSFERS_MAX 8

/* The names under which programs ask for UTF-8, best first, up to a NULL. */
extern const char *const text_types[];
/* Whether `type` is one of text, and keeps it better than `other`, which may be empty. */
bool text_type_is_better(const char *type, const char *other);

/* A zeroed struct is an empty one. */
struct pipe_transfers {
    struct pipe_transfer {
        int64_t due_us; /* 0 for a free slot */
        int fd;
        struct bytes text;
        size_t written;
    } slots[TRANSFERS_MAX];
};

/* Takes the descriptor, and copies the text. The oldest makes way if need be. */
void transfers_add(struct pipe_transfers *transfers, int fd, const struct bytes *text);
/* Fills in what to wait for, and returns when a reader will have taken too long. */
int64_t transfers_list(const struct pipe_transfers *transfers, struct pollfd fds[TRANSFERS_MAX]);
void transfers_advance(struct pipe_transfers *transfers);
void transfers_free(struct pipe_transfers *transfers);
