/* A connection to a Wayland compositor, with its globals and outputs. No call waits for it. */
#pragma once

#include <stdbool.h>
#include <string.h>
#include <wayland-client.h>

#include "base/clock.h"
#include "capture/wayland/outputs.h"

#define COMPOSITOR_PATIENCE_US (2 * US_PER_S)
#define GLOBALS_MAX 256
#define BOUND_MAX 16

struct wayland_global {
    uint32_t id, version;
    char interface[64];
};

/* A zeroed struct is one that is not connected. Do not move it while it is. */
struct compositor {
    const char *name;
    struct wl_display *display;
    struct wl_registry *registry;
    struct wayland_global globals[GLOBALS_MAX];
    int global_count;
    struct wl_proxy *bound[BOUND_MAX];
    int bound_count;
    struct outputs outputs;

    struct wl_callback *ping; /* the one that is not answered yet */
    int64_t pinged_us;
    int answers;
    bool is_socket_full; /* its socket takes no more for now */
};

/* `name` must outlive the connection. FAULT_NO_LIBRARY with no libwayland, or FAULT_OFFLINE. */
int compositor_connect(struct compositor *compositor, const char *name, struct error *err);
/* All objects that the caller made must be gone, but for those of compositor_bind. */
void compositor_disconnect(struct compositor *compositor);

/* Takes in what has come, and sends what is due. FAULT_OFFLINE if the connection is lost. */
int compositor_dispatch(struct compositor *compositor, struct error *err);
void compositor_flush(struct compositor *compositor);
/* -1 while it is not connected. */
int compositor_fd(const struct compositor *compositor);

/* Whether its globals and outputs are known. */
static inline bool compositor_is_ready(const struct compositor *compositor)
{
    return compositor->answers >= 2;
}

/* `ping` is NULL again once all that was sent before has been handled. */
void compositor_ping(struct compositor *compositor);

/* Pings now and then, and sets `due_us` to when to call again. FAULT_OFFLINE if it is silent. */
int compositor_watch(struct compositor *compositor, int64_t *due_us, struct error *err);

/* Those that depart from a protocol in ways that matter here. */
enum desktop {
    DESKTOP_OTHER,
    DESKTOP_GNOME,
    DESKTOP_KDE,
    DESKTOP_HYPRLAND,
};

/* By its own protocols, or by $XDG_CURRENT_DESKTOP until it is ready. */
enum desktop compositor_desktop(const struct compositor *compositor);

/* 0 if it is not offered. */
uint32_t compositor_version(const struct compositor *compositor,
                            const struct wl_interface *interface);
/* NULL if it is not offered. The object lasts as long as the connection. */
void *compositor_bind(struct compositor *compositor, const struct wl_interface *interface,
                      uint32_t highest_version);

struct wayland_event {
    void *object;
    const char *name;
    const union wl_argument *arguments;
};

/* One function takes all events of an object, by name, and ignores those that do not matter.
 * libwayland's listeners would need a function for each. */
struct wayland_handler {
    void (*handle)(void *context, struct wayland_event event);
};

static inline bool event_is(struct wayland_event event, const char *name)
{
    return strcmp(event.name, name) == 0;
}

/* Returns the object. */
void *wayland_listen(void *object, const struct wayland_handler *handler, void *context);
