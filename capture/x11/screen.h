/* The X screen's size and monitors, and whether it is blanked. */
#pragma once

#include "capture/source.h"
#include "capture/x11/connection.h"

#define X11_MONITORS_MAX 64

struct x11_screen {
    bool stale; /* an event says that the rest is out of date */
    struct rect bounds;
    bool has_pixels; /* the root of a rootless server has none */
    bool forbidden;  /* the server does not trust us with pixels */
    struct monitor monitors[X11_MONITORS_MAX];
    int monitor_count;   /* at least 1 */
    bool lacks_monitors; /* so one stands in for them */
};

/* Asks for the events that make it stale. */
void screen_watch(struct x11_screen *screen, struct x11_connection *conn);

void screen_update(struct x11_screen *screen, struct x11_connection *conn);

/* Sets the layout's largest size, if the screen is one virtual monitor. */
void screen_describe_range(const struct x11_screen *screen, struct x11_connection *conn,
                           struct screen_layout *layout);

/* Whether the screen saver is on, or DPMS has turned the monitors off. */
struct saver {
    const char *cause; /* "screen saver", "DPMS" or NULL */
    int64_t due_us;    /* when to ask again; an event makes it 0 */
};

void saver_watch(struct saver *saver, struct x11_connection *conn);
void saver_update(struct saver *saver, struct x11_connection *conn);
