/* Writes the clipboard's text into other programs' pipes, as fast as each reads. */
#pragma once

#include <poll.h>
#include <stdbool.h>

#include "base/bytes.h"

#define DELIVERIES_MAX 8

/* The names under which programs ask for UTF-8, best first, up to a NULL. */
extern const char *const text_types[];
/* Whether `type` is one of text, and keeps it better than `other`, which may be empty. */
bool text_type_is_better(const char *type, const char *other);

/* A zeroed struct is an empty one. */
struct deliveries {
    struct delivery {
        int64_t due_us; /* 0 for a free slot */
        int fd;
        struct bytes text;
        size_t written;
    } slots[DELIVERIES_MAX];
};

/* Takes the descriptor, and copies the text. The oldest makes way if need be. */
void deliveries_add(struct deliveries *deliveries, int fd, const struct bytes *text);
/* Fills in what to wait for, and returns when a reader will have taken too long. */
int64_t deliveries_list(const struct deliveries *deliveries, struct pollfd fds[DELIVERIES_MAX]);
void deliveries_advance(struct deliveries *deliveries);
void deliveries_free(struct deliveries *deliveries);
