#include "capture/video/frame_pair.h"

#include <sys/mman.h>

#include "capture/accelerator.h"

static void release(const struct frame_pair *pair, struct frame_memory *memory)
{
    if (memory->data) {
        accelerator_unpin(pair->accelerator, memory->data);
        munmap(memory->data, memory->size);
    }
    *memory = (struct frame_memory){0};
}

int frame_pair_prepare(struct frame_pair *pair, size_t size, struct error *err)
{
    if (pair->next.size == size)
        return 0;
    release(pair, &pair->next);
    void *data = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED)
        return error_no_memory(err);
    madvise(data, size, MADV_HUGEPAGE);
    pair->next = (struct frame_memory){data, size};
    accelerator_pin(pair->accelerator, data, size);
    return 0;
}

uint8_t *frame_pair_swap(struct frame_pair *pair)
{
    struct frame_memory spare = pair->shown;
    pair->shown = pair->next;
    pair->next = spare;
    return pair->shown.data;
}

void frame_pair_free(struct frame_pair *pair)
{
    release(pair, &pair->shown);
    release(pair, &pair->next);
}
