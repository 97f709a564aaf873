/* Preloaded, it adds the seconds that the symbolic link $CLOCK_SHIFT names to the wall clock. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc has reserved ones */
int clock_gettime(clockid_t clock, struct timespec *out)
{
    int status = (int)syscall(SYS_clock_gettime, clock, out);
    char seconds[32] = "";
    const char *link = getenv("CLOCK_SHIFT");
    if (clock == CLOCK_REALTIME && link && readlink(link, seconds, sizeof seconds - 1) > 0)
        out->tv_sec += strtol(seconds, NULL, 10);
    return status;
}
