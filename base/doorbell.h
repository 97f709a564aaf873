/* Wakes a thread from any other. A doorbell is an eventfd. */
#pragma once

#include <sys/eventfd.h>

static inline void doorbell_ring(int doorbell)
{
    eventfd_write(doorbell, 1);
}

static inline void doorbell_clear(int doorbell)
{
    eventfd_t rings;
    eventfd_read(doorbell, &rings);
}
