/* A growing buffer. A zeroed struct is an empty one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct bytes {
    uint8_t *data; /* from malloc */
    size_t size, capacity;
};

/* Makes room for `extra` bytes after the present ones. */
int bytes_reserve(struct bytes *bytes, size_t extra, struct error *err);
int bytes_append(struct bytes *bytes, const void *data, size_t size, struct error *err);
void bytes_free(struct bytes *bytes);
