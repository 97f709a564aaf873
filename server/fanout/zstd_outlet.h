/* Codes a plain stream with zstd for one client, on that client's thread. Unlike the gzip that all
 * share, it remembers what this client has had: a window that comes back costs next to nothing. */
#pragma once

#include "server/budget/budget.h"
#include "server/fanout/outlet.h"

struct zstd_outlet;

/* NULL past ZSTD_CLIENTS_MAX, or if memory runs out. */
struct zstd_outlet *zstd_outlet_new(struct budget *budget);
/* NULL is fine. */
void zstd_outlet_free(struct zstd_outlet *zstd);

/* Borrows `plain`. A read codes a bounded piece, so other clients never wait for long. */
struct outlet *zstd_outlet_around(struct zstd_outlet *zstd, struct outlet *plain);
