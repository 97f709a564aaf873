/* What the examples share: errors, their arguments, and the clock of the animation. */
#pragma once

#include <ctype.h>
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

static inline bool has_count(int argc, char **argv)
{
    return argc > 1 && isdigit((unsigned char)*argv[1]);
}

/* Any other arguments are settings for the server. */
static inline const char *const *settings_in(int argc, char **argv)
{
    return (const char *const *)argv + 1 + has_count(argc, argv);
}

/* With a number as its first argument, an example draws that many frames at full speed. With none
 * it goes on in real time. */
static inline bool await_frame(long frame, int argc, char **argv)
{
    if (has_count(argc, argv))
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
