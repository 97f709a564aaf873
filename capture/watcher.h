/* Calls a memory_watcher, which may be zeroed. */
#pragma once

#include "capture/source.h"

static inline void watcher_add(const struct memory_watcher *watcher, void *memory, size_t size)
{
    if (watcher->added)
        watcher->added(watcher->context, memory, size);
}

static inline void watcher_remove(const struct memory_watcher *watcher, void *memory)
{
    if (watcher->removing)
        watcher->removing(watcher->context, memory);
}
