/* Where a client takes a body of no known length from: a stream, or a clip of one. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

/* The first member of each kind's own struct. It belongs to the client's thread. */
struct reply_body {
    /* Returns a count of bytes; or 0, having put the caller to sleep; or -1 at the end. */
    ssize_t (*read)(struct reply_body *body, uint8_t *buffer, size_t capacity);
    /* The caller must be awake. */
    void (*close)(struct reply_body *body);
};
