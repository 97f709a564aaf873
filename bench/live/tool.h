/* What the X clients of this benchmark share. */
#pragma once

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#include <xcb/shm.h>
#include <xcb/xcb.h>

#include "base/rect.h"

struct canvas {
    xcb_connection_t *xcb;
    xcb_screen_t *screen;
    xcb_gcontext_t gc;
};

static inline void need(bool condition, const char *what)
{
    if (!condition) {
        fprintf(stderr, "cannot %s\n", what);
        exit(EXIT_FAILURE);
    }
}

static inline double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline void sleep_until(double time_s)
{
    struct timespec then = {.tv_sec = (time_t)time_s};
    then.tv_nsec = (long)((time_s - (double)then.tv_sec) * 1e9);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &then, NULL);
}

/* The root window of $DISPLAY. */
static inline struct canvas canvas_open(void)
{
    xcb_connection_t *xcb = xcb_connect(NULL, NULL);
    need(!xcb_connection_has_error(xcb), "open the display");
    struct canvas canvas = {xcb, xcb_setup_roots_iterator(xcb_get_setup(xcb)).data,
                            xcb_generate_id(xcb)};
    xcb_create_gc(xcb, canvas.gc, canvas.screen->root, 0, NULL);
    return canvas;
}

static inline void canvas_sync(const struct canvas *canvas)
{
    free(xcb_get_input_focus_reply(canvas->xcb, xcb_get_input_focus(canvas->xcb), NULL));
}

struct frames {
    uint32_t *pixels;
    int count;
    xcb_shm_seg_t segment;
};

/* Reads BGRX frames from stdin, into memory that the X server shares. */
static inline struct frames frames_read(const struct canvas *canvas, size_t frame_pixels,
                                        int max_count)
{
    size_t size = max_count * frame_pixels * 4;
    int fd = memfd_create("frames", 0);
    need(fd >= 0 && ftruncate(fd, (off_t)size) == 0, "make room for the frames");
    struct frames frames = {mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0),
                            .segment = xcb_generate_id(canvas->xcb)};
    need(frames.pixels != MAP_FAILED, "map the frames");
    frames.count = (int)fread(frames.pixels, frame_pixels * 4, max_count, stdin);
    need(frames.count >= 2, "read two frames");
    xcb_shm_attach_fd(canvas->xcb, frames.segment, fd, 1);
    return frames;
}

/* Prints "ready", and waits for SIGUSR1. */
static inline void await_start(void)
{
    sigset_t go;
    sigemptyset(&go);
    sigaddset(&go, SIGUSR1);
    sigprocmask(SIG_BLOCK, &go, NULL);
    setvbuf(stdout, NULL, _IOLBF, 0);
    puts("ready");
    sigwaitinfo(&go, NULL);
}
