/* The memory of the frame that is shown, and of the next one while that is read. */
#pragma once

#include "capture/source.h"

struct frame_memory {
    uint8_t *data; /* whole pages, which a GPU may pin */
    size_t size;
};

/* Start it as {.accelerator = accelerator}. */
struct frame_pair {
    const struct accelerator *accelerator;
    struct frame_memory shown, next;
};

/* Makes `next` that size. It keeps its bytes only if it was already. */
int frame_pair_prepare(struct frame_pair *pair, size_t size, struct error *err);

/* Returns the bytes that were next. */
uint8_t *frame_pair_swap(struct frame_pair *pair);

void frame_pair_free(struct frame_pair *pair);
