/* Tells of windows that open and close, and of launched programs that exit. */
#pragma once

#include "base/bytes.h"
#include "capture/window.h"
#include "input/launcher.h"

enum desktop_event_kind {
    DESKTOP_WINDOW_OPENED,
    DESKTOP_WINDOW_CLOSED,
    DESKTOP_PROGRAM_EXITED,
};

/* It has one of the two, which is borrowed for the call. Menus and tooltips have no events. */
struct desktop_event {
    enum desktop_event_kind kind;
    const struct window *window;
    const struct launched_program *program;
};

struct desktop_listener {
    void (*hear)(void *context, const struct desktop_event *event);
    void *context;
};

/* Start it zeroed. */
struct desktop_events {
    /* Set or zero it at any time. Without one, windows are not looked at. */
    struct desktop_listener listener;
};
