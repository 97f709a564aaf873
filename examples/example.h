/* What the examples share: errors, the clock of the animation, and writing to stdout. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <tilecast.h>
#include <time.h>

#define WIDTH 1280
#define HEIGHT 720
#define FRAME_US 16667

static struct tilecast_error error;

static inline void require(bool holds, const char *failure)
{
    if (!holds) {
        fprintf(stderr, "%s\n", failure);
        exit(EXIT_FAILURE);
    }
}

static inline void check(int status)
{
    require(status >= 0, error.message);
}

/* With a number as its argument, an example writes that many frames at full speed. With none it
 * goes on in real time. */
static inline bool await_frame(long frame, int argc, char **argv)
{
    if (argc > 1)
        return frame < strtol(argv[1], NULL, 10);
    static struct timespec due;
    if (frame == 0)
        clock_gettime(CLOCK_MONOTONIC, &due);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    due.tv_nsec += FRAME_US * 1000L;
    due.tv_sec += due.tv_nsec / 1000000000;
    due.tv_nsec %= 1000000000;
    return true;
}

static inline void write_oldest(struct tilecast_encoder *encoder)
{
    struct tilecast_bytes bytes;
    check(tilecast_encoder_collect(encoder, &bytes, &error));
    require(fwrite(bytes.data, 1, bytes.size, stdout) == bytes.size && fflush(stdout) == 0,
            "cannot write to stdout");
}
