#pragma once

#include <errno.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/eventfd.h>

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

/* Returns a non-blocking eventfd, by which one thread wakes another, or a fault. */
static inline int eventfd_open(struct error *err)
{
    int fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return fd >= 0 ? fd
                   : error_set(err, FAULT_FAILED, "cannot make an eventfd: %s", strerror(errno));
}

/* Blocks this thread's signals, and returns its mask as it was. Threads that it starts meanwhile
 * inherit that: their writes fail with EPIPE or EFBIG, and a host program's handlers run on its own
 * threads. Blocking a fault's signal would only make it fatal. */
static inline sigset_t signals_block(void)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    return before;
}

/* For a thread of a library, which must take none of its host's signals. */
static inline int thread_start_masked(pthread_t *out, const char *name, void *(*run)(void *context),
                                      void *context, struct error *err)
{
    sigset_t before = signals_block();
    int status = thread_start(out, name, run, context, err);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return status;
}

/* A host program may have chosen a locale that writes 0,5 for 0.5. This leaves that for this thread
 * alone, and returns its locale as it was. The C locale is static, so nothing needs freeing. */
static inline locale_t locale_use_c(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}
