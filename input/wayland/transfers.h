/* Writes the clipboard into other programs' pipes, as fast as each reads. */
#pragma once

#include <poll.h>
#include <stdbool.h>

#include "input/clipboard_types.h"

#define TRANSFERS_MAX 8

#define OFFERED_TYPES_MAX 3

/* The names under which programs ask for each format, best first, up to a NULL. */
extern const char *const offered_types[CLIPBOARD_FORMAT_COUNT][OFFERED_TYPES_MAX + 1];
/* Whether `type` has that format, and keeps it better than `other`, which may be empty. */
bool type_is_better(enum clipboard_format format, const char *type, const char *other);

/* A zeroed struct is an empty one. */
struct pipe_transfers {
    struct pipe_transfer {
        int64_t due_us; /* 0 for a free slot */
        int fd;
        struct bytes data;
        size_t written;
    } slots[TRANSFERS_MAX];
};

/* Takes the descriptor, and copies the data. The oldest makes way if need be. */
void transfers_add(struct pipe_transfers *transfers, int fd, const struct bytes *data);
/* Fills in what to wait for, and returns when a reader will have taken too long. */
int64_t transfers_list(const struct pipe_transfers *transfers, struct pollfd fds[TRANSFERS_MAX]);
void transfers_advance(struct pipe_transfers *transfers);
void transfers_free(struct pipe_transfers *transfers);
