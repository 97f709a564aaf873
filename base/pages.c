#include "base/pages.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HUGE_PAGE_BYTES ((size_t)2 << 20)

#ifdef __SANITIZE_ADDRESS__ /* only malloc's blocks are guarded, and only at their very ends */
#define SMALLEST_MAPPED_BYTES SIZE_MAX

static void *heap_allocate(size_t size)
{
    void *memory;
    return posix_memalign(&memory, CACHE_LINE_BYTES, size) ? NULL : memset(memory, 0, size);
}

static void heap_free(void *memory)
{
    free(memory);
}
#else
#define SMALLEST_MAPPED_BYTES ((size_t)128 << 10)

/* glibc's posix_memalign may not use a block again for the same size, so the heap grows
 * with every use. The byte before the memory says how far into the block that starts. */
static void *heap_allocate(size_t size)
{
    uint8_t *block = calloc(1, size + CACHE_LINE_BYTES);
    if (!block)
        return NULL;
    uint8_t lead = CACHE_LINE_BYTES - (uintptr_t)block % CACHE_LINE_BYTES;
    block[lead - 1] = lead;
    return block + lead;
}

static void heap_free(void *memory)
{
    uint8_t *start = memory;
    free(start - start[-1]);
}
#endif

void *pages_allocate(size_t size, bool dense)
{
    if (size < SMALLEST_MAPPED_BYTES)
        return heap_allocate(size);
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size = (size + page_bytes - 1) / page_bytes * page_bytes;
    uint8_t *mapped = mmap(NULL, size + HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED)
        return NULL;
    size_t lead = -(uintptr_t)mapped % HUGE_PAGE_BYTES;
    if (lead)
        munmap(mapped, lead);
    munmap(mapped + lead + size, HUGE_PAGE_BYTES - lead);
    madvise(mapped + lead, size, dense ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    return mapped + lead;
}

void pages_discard(void *memory, size_t size)
{
    if (size >= SMALLEST_MAPPED_BYTES)
        madvise(memory, size, MADV_DONTNEED);
}

void pages_free(void *memory, size_t size)
{
    if (memory && size < SMALLEST_MAPPED_BYTES)
        heap_free(memory);
    else if (memory)
        munmap(memory, size);
}
