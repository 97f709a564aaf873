/* The file in which `Xvfb -fbdir` keeps its screen, mapped. A process has at most one. */
#pragma once

#include "capture/accelerator.h"
#include "capture/x11/connection.h"

/* Start it with its first two fields. */
struct framebuffer {
    const char *path; /* NULL for none */
    const struct accelerator *accelerator;
    int fd;
    uint8_t *memory; /* NULL until it is open */
    size_t size;
    struct pixels pixels; /* of the largest screen, in the root's own format */
};

/* Opens it if need be, and sees that it is this display's and has all of `screen`. */
int framebuffer_check(struct framebuffer *framebuffer, struct x11_connection *conn,
                      struct rect screen, struct error *err);
/* It is cheap. If the file is cut while it is read, the rest reads as black. */
bool framebuffer_is_whole(const struct framebuffer *framebuffer);
void framebuffer_close(struct framebuffer *framebuffer);
