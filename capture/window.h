/* A top-level window, as any kind of display lists it. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/rect.h"

#define WINDOW_KEY_SIZE 17

enum window_type {
    WINDOW_TYPE_NORMAL,
    WINDOW_TYPE_DIALOG,
    WINDOW_TYPE_MENU,
    WINDOW_TYPE_TOOLTIP,
    WINDOW_TYPE_NOTIFICATION,
    WINDOW_TYPE_SPLASH,
    WINDOW_TYPE_UTILITY,
    WINDOW_TYPE_DOCK,
    WINDOW_TYPE_DESKTOP,
    WINDOW_TYPE_POPUP, /* it evades the window manager, and does not say what it is */
    WINDOW_TYPE_COUNT,
};

/* Its texts are valid UTF-8, but come from outside. Wayland gives no places and no process. */
struct window {
    uint32_t id;
    char key[WINDOW_KEY_SIZE]; /* tells it from others that have had its id, or will */
    char title[256];
    char class_name[64]; /* on Wayland, the app id */
    pid_t pid;           /* 0 if unknown */
    uint32_t owner;      /* the window whose dialog or menu it says it is, or 0 */
    enum window_type type;

    struct rect place;   /* all that its program draws */
    struct rect content; /* the place less a shadow that the program draws around it */
    struct rect frame;   /* the content and what the window manager draws around it */

    bool is_popup;  /* it evades the window manager, as a menu does */
    bool is_hidden; /* minimised, on another workspace, or beyond the screen */
    bool is_focused, is_minimised, is_maximised, is_fullscreen;
};
