/* A file or a pipe, read without ever waiting for it. */
#pragma once

#include <sys/types.h>

#include "base/bytes.h"
#include "base/portable.h"

struct input {
    const char *name; /* for messages */
    int fd;
    bool is_file;       /* a regular one, which always has its bytes at hand */
    size_t budget;      /* how many reads may follow before the caller gets a turn */
    uint8_t opening[4]; /* its first bytes */
    size_t opening_size;
};

/* "-" is standard input. The path must outlive it. */
int input_open(struct input *input, const char *path, struct error *err);
void input_close(struct input *input);

/* Returns how many bytes came, 0 at the end, or FAULT_PENDING if there are none for now. */
ssize_t input_read(struct input *input, void *to, size_t size, struct error *err);

/* Reads on until *filled is `size`, and then returns 1. Otherwise like input_read. */
int input_fill(struct input *input, void *to, size_t size, size_t *filled, struct error *err);

/* Appends some bytes and returns 1. Otherwise like input_read. */
int input_append(struct input *input, struct bytes *to, struct error *err);
