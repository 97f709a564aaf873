/* For vector units that cannot compress by a mask. */
#pragma once

#include <pthread.h>

#include "codec/format.h"

/* For each choice among four pixels, the shuffle that packs their literals. */
static uint8_t packing_shuffles[16][16];

static void build_packing_shuffles(void)
{
    for (int choice = 0; choice < 16; choice++) {
        int at = 0;
        for (int byte = 0; byte < 16; byte++) {
            if (choice >> byte / 4 & 1 && byte % 4 < LITERAL_BYTES)
                packing_shuffles[choice][at++] = (uint8_t)byte;
        }
    }
}

static inline void prepare_packing_shuffles(void)
{
    static pthread_once_t built = PTHREAD_ONCE_INIT;
    pthread_once(&built, build_packing_shuffles);
}
