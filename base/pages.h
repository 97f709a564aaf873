/* Large blocks straight from the kernel. From malloc, their coming and going would fragment the
 * heap of a server that runs for months. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define CACHE_LINE_BYTES 64

/* Zeroed and aligned to a cache line, or NULL. Pages cost nothing until they are touched. A `dense`
 * block will be touched throughout, and gets huge pages where it can. */
void *pages_allocate(size_t size, bool dense);

/* Gives the pages of a block back, until they are touched again. What it held is lost. */
void pages_discard(void *memory, size_t size);

/* NULL is fine. */
void pages_free(void *memory, size_t size);
