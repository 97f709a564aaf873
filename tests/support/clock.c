/* Preloaded, it gives a program the time that tests/support/clock.js sets. The symbolic link
 * $TEST_CLOCK names three numbers: whether time runs, and what to add to it, in microseconds, for
 * the time since boot and for the date. */
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Each adds a microsecond, since the program tells the order of events by their times. */
static atomic_llong readings;

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc has reserved ones */
int clock_gettime(clockid_t clock, struct timespec *out)
{
    char text[64] = "", *next = text;
    const char *link = getenv("TEST_CLOCK");
    if ((clock != CLOCK_BOOTTIME && clock != CLOCK_REALTIME) || !link ||
        readlink(link, text, sizeof text - 1) <= 0)
        return (int)syscall(SYS_clock_gettime, clock, out);
    syscall(SYS_clock_gettime, CLOCK_MONOTONIC, out);
    long long runs = strtoll(next, &next, 10);
    long long boot_us = strtoll(next, &next, 10), date_us = strtoll(next, &next, 10);
    long long us = runs * (out->tv_sec * 1000000LL + out->tv_nsec / 1000) +
                   (clock == CLOCK_BOOTTIME ? boot_us : date_us) + readings++;
    *out = (struct timespec){us / 1000000, us % 1000000 * 1000};
    return 0;
}

/* The server's loop sleeps here, and holds a lock on $TEST_CLOCK_LOCK while it is awake. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int ppoll(struct pollfd *fds, nfds_t count, const struct timespec *timeout, const sigset_t *mask)
{
    static _Thread_local int lock = -1;
    const char *path = getenv("TEST_CLOCK_LOCK");
    if (lock < 0 && path)
        lock = open(path, O_RDONLY | O_CLOEXEC);
    __typeof__(ppoll) *next;
    *(void **)&next = dlsym(RTLD_NEXT, "ppoll");
    flock(lock, LOCK_UN);
    int ready = next(fds, count, timeout, mask);
    flock(lock, LOCK_SH);
    return ready;
}
