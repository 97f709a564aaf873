#include "server/loop/outgoing.h"

#include <stdatomic.h>

static atomic_size_t alive_bytes;

void outgoing_add(size_t size)
{
    alive_bytes += size;
}

void outgoing_remove(size_t size)
{
    alive_bytes -= size;
}

size_t outgoing_bytes(void)
{
    return alive_bytes;
}
