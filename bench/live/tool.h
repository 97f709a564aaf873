/* What the two X clients of this benchmark share. */
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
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
