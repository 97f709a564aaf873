#pragma once

#include <pthread.h>
#include <string.h>

#include "base/error.h"

/* `name` is what ps and debuggers show, in at most 15 bytes. */
static inline int thread_start(pthread_t *out, const char *name, void *(*run)(void *context),
                               void *context, struct error *err)
{
    int failure = pthread_create(out, NULL, run, context);
    if (failure)
        return error_set(err, FAULT_FAILED, "cannot start a thread: %s", strerror(failure));
    pthread_setname_np(*out, name);
    return 0;
}
