/* Where a client takes a body of no known length from: a stream, or a clip of one. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "server/resources/budget.h"

#define MJPEG_BOUNDARY "tilecast-picture"

/* The first member of each kind's own struct. It belongs to the client's thread. */
struct reply_body {
    /* Returns a count of bytes; or 0, having put the caller to sleep; or -1 at the end. */
    ssize_t (*read)(struct reply_body *body, uint8_t *buffer, size_t capacity);
    /* The caller must be awake. */
    void (*close)(struct reply_body *body);
};

/* Codes a plain stream with zstd for one client, on that client's thread. Unlike the gzip that all
 * share, it remembers what this client has had: a window that comes back costs next to nothing. */
struct zstd_body;

/* NULL past ZSTD_CLIENTS_MAX, or if memory runs out. */
struct zstd_body *zstd_body_new(struct budget *budget);
/* NULL is fine. */
void zstd_body_free(struct zstd_body *zstd);

/* Borrows `plain`. A read codes a bounded piece, so other clients never wait for long. */
struct reply_body *zstd_body_around(struct zstd_body *zstd, struct reply_body *plain);

/* Gives a compressed clip as a page that plays it. Borrows `packed`. NULL if memory runs out. */
struct reply_body *page_body_new(struct reply_body *packed);
