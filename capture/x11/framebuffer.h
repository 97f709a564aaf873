/* The file in which `Xvfb -fbdir` keeps its screen, mapped. */
#pragma once

#include <stdatomic.h>

#include "capture/accelerator.h"
#include "capture/x11/connection.h"

/* Start it with its first two fields. Do not move it while it is open. */
struct framebuffer {
    const char *path; /* NULL for none */
    const struct accelerator *accelerator;
    int fd;
    uint8_t *memory; /* NULL until it is open */
    size_t size;
    struct pixels pixels;     /* of the largest screen, in the root's own format */
    atomic_bool was_cut;      /* a read has met the end of the file */
    struct framebuffer *next; /* among those that are open in this process */
};

int framebuffer_open(struct framebuffer *framebuffer, struct error *err);

/* Opens it if need be, and sees that it is this display's and has all of `screen`. */
int framebuffer_check(struct framebuffer *framebuffer, struct x11_connection *conn,
                      struct rect screen, struct error *err);
/* It is cheap. If the file is cut while it is read, the rest reads as black. */
bool framebuffer_is_whole(const struct framebuffer *framebuffer);
void framebuffer_close(struct framebuffer *framebuffer);
