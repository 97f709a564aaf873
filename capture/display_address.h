/* Which display a source shows, and where its socket is. */
#pragma once

#include <stdbool.h>

#define SOCKET_NAME_BYTES 108
#define X11_SOCKET_PREFIX "/tmp/.X11-unix/X"
#define WAYLAND_DEFAULT_NAME "wayland-0"

enum display_kind {
    DISPLAY_NONE, /* the source is a file or a pipe */
    DISPLAY_X11,
    DISPLAY_WAYLAND,
    DISPLAY_PORTAL,
};

/* All that it takes to reach the display of a source. It lasts as long as the source. */
struct display_address {
    enum display_kind kind;
    const char *name;            /* as $DISPLAY for X11, and else as $WAYLAND_DISPLAY */
    struct portal *portal;       /* for DISPLAY_PORTAL: the session that input must go through */
    struct last_move *last_move; /* for DISPLAY_WAYLAND: a seat notes its moves here */
    struct toplevels *toplevels; /* for DISPLAY_WAYLAND: its windows */
};

/* These leave `out` empty for a display that has no socket on this machine. A Wayland name is a
 * path, or lies in `runtime_dir`, which may be NULL. */
void x11_socket_path(const char *name, char out[SOCKET_NAME_BYTES]);
void wayland_socket_path(const char *name, const char *runtime_dir, char out[SOCKET_NAME_BYTES]);

/* A socket that is connected to a local X server, or -1. `flags` are such as SOCK_NONBLOCK. */
int x11_socket_connect(const char *name, int flags);

/* The source that "auto" stands for, given $DISPLAY and $WAYLAND_DISPLAY, or NULL for each that is
 * not set. It is "auto" again if they name two different displays. */
const char *source_of_session(const char *x11_name, const char *wayland_name);
