#include "capture/wayland/compositor.h"

#include <protocols/xdg-output-unstable-v1.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/on_demand.h"

#define PING_INTERVAL_US (1500 * US_PER_MS)

/* clang-format off */
#define FUNCTIONS(X) \
    X(wl_display_connect) X(wl_display_disconnect) X(wl_display_get_fd) X(wl_display_flush) \
    X(wl_display_prepare_read) X(wl_display_read_events) X(wl_display_dispatch_pending) \
    X(wl_display_get_error) X(wl_proxy_marshal_flags) X(wl_proxy_add_listener) \
    X(wl_proxy_add_dispatcher) X(wl_proxy_destroy) X(wl_proxy_get_version) \
    X(wl_proxy_get_user_data) X(wl_proxy_set_user_data)
/* clang-format on */
ON_DEMAND_LIBRARY(library, "libwayland-client.so.0", FUNCTIONS)

static void on_global(void *context, struct wl_registry *registry, uint32_t id,
                      const char *interface, uint32_t version)
{
    struct compositor *compositor = context;
    if (strcmp(interface, wl_output_interface.name) == 0) {
        outputs_add(&compositor->outputs, registry, id, version);
    } else if (compositor->global_count < GLOBALS_MAX && !compositor_is_ready(compositor)) {
        struct wayland_global *global = &compositor->globals[compositor->global_count++];
        *global = (struct wayland_global){id, version};
        snprintf(global->interface, sizeof global->interface, "%s", interface);
    }
}

static void on_global_gone(void *context, struct wl_registry *registry, uint32_t id)
{
    (void)registry;
    outputs_remove(&((struct compositor *)context)->outputs, id);
}

static void on_answer(void *context, struct wl_callback *callback, uint32_t serial)
{
    (void)serial;
    struct compositor *compositor = context;
    wl_callback_destroy(callback);
    compositor->ping = NULL;
    if (compositor_is_ready(compositor) || ++compositor->answers > 1)
        return;
    outputs_use_manager(&compositor->outputs,
                        compositor_bind(compositor, &zxdg_output_manager_v1_interface, 2));
    compositor_ping(compositor);
}

void compositor_ping(struct compositor *compositor)
{
    static const struct wl_callback_listener listener = {on_answer};
    if (compositor->ping)
        wl_callback_destroy(compositor->ping);
    compositor->ping = wl_display_sync(compositor->display);
    wl_callback_add_listener(compositor->ping, &listener, compositor);
    compositor->pinged_us = clock_now_us();
}

int compositor_connect(struct compositor *compositor, const char *name, struct error *err)
{
    static const struct wl_registry_listener listener = {on_global, on_global_gone};
    int status = on_demand_load(&library, err);
    if (status < 0)
        return status;

    if (*name != '/' && !getenv("XDG_RUNTIME_DIR"))
        return error_set(err, FAULT_OFFLINE,
                         "cannot find the Wayland display %s: set XDG_RUNTIME_DIR", name);
    if (!(compositor->display = wl_display_connect(name)))
        return error_set(err, FAULT_OFFLINE, "cannot connect to the Wayland display %s: %s", name,
                         strerror(errno));
    compositor->name = name;
    compositor->registry = wl_display_get_registry(compositor->display);
    wl_registry_add_listener(compositor->registry, &listener, compositor);
    compositor_ping(compositor);
    compositor_flush(compositor);
    return 0;
}

void compositor_disconnect(struct compositor *compositor)
{
    if (!compositor->display)
        return;
    outputs_free(&compositor->outputs);
    for (int i = 0; i < compositor->bound_count; i++)
        wl_proxy_destroy(compositor->bound[i]);
    if (compositor->ping)
        wl_callback_destroy(compositor->ping);
    wl_registry_destroy(compositor->registry);
    compositor_flush(compositor);
    wl_display_disconnect(compositor->display);
    *compositor = (struct compositor){0};
}

void compositor_flush(struct compositor *compositor)
{
    compositor->is_socket_full = wl_display_flush(compositor->display) < 0 && errno == EAGAIN;
}

int compositor_fd(const struct compositor *compositor)
{
    return compositor->display ? wl_display_get_fd(compositor->display) : -1;
}

int compositor_dispatch(struct compositor *compositor, struct error *err)
{
    struct wl_display *display = compositor->display;
    /* Reading never blocks, and the queue is always left empty. */
    if (wl_display_prepare_read(display) == 0)
        wl_display_read_events(display);
    wl_display_dispatch_pending(display);
    compositor_flush(compositor);
    if (wl_display_get_error(display))
        return error_set(err, FAULT_OFFLINE, "lost the connection to the Wayland display %s",
                         compositor->name);
    return 0;
}

int compositor_watch(struct compositor *compositor, int64_t *due_us, struct error *err)
{
    int64_t now_us = clock_now_us();
    if (!compositor->ping && now_us >= compositor->pinged_us + PING_INTERVAL_US) {
        compositor_ping(compositor);
        compositor_flush(compositor);
    }
    *due_us =
        compositor->pinged_us + (compositor->ping ? COMPOSITOR_PATIENCE_US : PING_INTERVAL_US);
    if (now_us < *due_us)
        return 0;
    *due_us = now_us + PING_INTERVAL_US;
    return error_set(err, FAULT_OFFLINE, "the compositor on %s is not answering", compositor->name);
}

enum desktop compositor_desktop(const struct compositor *compositor)
{
    static const struct {
        const char *name, *protocol;
    } marks[] = {
        [DESKTOP_GNOME] = {"GNOME", "gtk_shell1"},
        [DESKTOP_KDE] = {"KDE", "org_kde_plasma_shell"},
        [DESKTOP_HYPRLAND] = {"Hyprland", "hyprland_toplevel_export_manager_v1"},
    };
    const char *names = getenv("XDG_CURRENT_DESKTOP");
    for (enum desktop each = DESKTOP_GNOME; each < COUNT_OF(marks); each++) {
        if (compositor_is_ready(compositor)
                ? compositor_version(compositor, &(struct wl_interface){marks[each].protocol}) > 0
                : names && strstr(names, marks[each].name))
            return each;
    }
    return DESKTOP_OTHER;
}

static const struct wayland_global *find(const struct compositor *compositor,
                                         const struct wl_interface *interface)
{
    for (int i = 0; i < compositor->global_count; i++) {
        if (strcmp(compositor->globals[i].interface, interface->name) == 0)
            return &compositor->globals[i];
    }
    return NULL;
}

uint32_t compositor_version(const struct compositor *compositor,
                            const struct wl_interface *interface)
{
    const struct wayland_global *global = find(compositor, interface);
    return global ? global->version : 0;
}

void *compositor_bind(struct compositor *compositor, const struct wl_interface *interface,
                      uint32_t highest_version)
{
    const struct wayland_global *global = find(compositor, interface);
    if (!global || compositor->bound_count == BOUND_MAX)
        return NULL;
    uint32_t version = global->version < highest_version ? global->version : highest_version;
    return compositor->bound[compositor->bound_count++] =
               wl_registry_bind(compositor->registry, global->id, interface, version);
}

static int dispatch(const void *handler, void *object, uint32_t opcode,
                    const struct wl_message *message, union wl_argument *arguments)
{
    (void)opcode;
    struct wayland_event event = {object, message->name, arguments};
    ((const struct wayland_handler *)handler)->handle(wl_proxy_get_user_data(object), event);
    return 0;
}

void *wayland_listen(void *object, const struct wayland_handler *handler, void *context)
{
    wl_proxy_add_dispatcher(object, dispatch, handler, context);
    return object;
}
