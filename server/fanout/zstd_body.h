/* Codes a plain stream with zstd for one client, on that client's thread. Unlike the gzip that all
 * share, it remembers what this client has had: a window that comes back costs next to nothing. */
#pragma once

#include "server/budget/budget.h"
#include "server/fanout/reply_body.h"

struct zstd_body;

/* NULL past ZSTD_CLIENTS_MAX, or if memory runs out. */
struct zstd_body *zstd_body_new(struct budget *budget);
/* NULL is fine. */
void zstd_body_free(struct zstd_body *zstd);

/* Borrows `plain`. A read codes a bounded piece, so other clients never wait for long. */
struct reply_body *zstd_body_around(struct zstd_body *zstd, struct reply_body *plain);
