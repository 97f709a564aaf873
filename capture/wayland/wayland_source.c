/* The source for compositors that let a client capture. It keeps one connected, and says why when
 * there is no picture. */
#include <protocols/ext-image-capture-source-v1.h>
#include <protocols/virtual-keyboard-unstable-v1.h>
#include <protocols/wlr-data-control-unstable-v1.h>
#include <protocols/wlr-virtual-pointer-unstable-v1.h>
#include <stdlib.h>
#include <string.h>

#include "capture/backend.h"

#include "capture/wayland/cursor_capture.h"
#include "capture/wayland/toplevels.h"

#define RETRY_US (250 * US_PER_MS)

struct wayland_source {
    struct source source;
    struct compositor compositor;
    struct output_capture capture;
    struct cursor_capture cursors;
    struct toplevels toplevels;
    struct last_move last_move;
    struct monitor shared; /* the one that it is confined to, once that is found */
    int64_t due_us;
};

static void disconnect(struct wayland_source *own)
{
    cursor_capture_free(&own->cursors);
    output_capture_free(&own->capture);
    toplevels_free(&own->toplevels);
    compositor_disconnect(&own->compositor);
}

static int choose_protocol(struct wayland_source *own, struct error *err)
{
    struct compositor *compositor = &own->compositor;
    if (!ext_protocol_bind(&own->capture.protocol, compositor) &&
        !wlr_protocol_bind(&own->capture.protocol, compositor))
        return error_set(err, FAULT_FAILED,
                         "the compositor on %s offers neither ext-image-copy-capture nor "
                         "wlr-screencopy: start tilecast again, or with --source portal",
                         compositor->name);
    if (own->capture.protocol.gives_pointer)
        cursor_capture_start(&own->cursors, compositor);
    own->source.status.method = own->capture.protocol.name;
    own->source.status.tells_of_pointer =
        own->capture.protocol.gives_pointer || !own->source.options.controls;
    if (!confinement_is_set(&own->source.options.confinement))
        toplevels_follow(&own->toplevels, compositor);
    return 0;
}

/* Once found it goes by its name, since its index may pass to a monitor that is not shared. */
static void keep_to_monitor(struct wayland_source *own)
{
    struct confinement *confinement = &own->source.options.confinement;
    if (confinement->monitor && !own->shared.name[0]) {
        const struct screen_image *image = &own->capture.image;
        own->shared = *monitors_find(image->monitors, image->count, confinement->monitor);
        confinement->monitor = own->shared.name;
    }
}

/* Returns why there is no picture, or 0. */
static int update(struct wayland_source *own, struct error *err)
{
    struct compositor *compositor = &own->compositor;
    int status =
        compositor->display ? 0 : compositor_connect(compositor, own->source.display.name, err);
    if (status < 0 || (status = compositor_dispatch(compositor, err)) < 0) {
        disconnect(own);
        own->due_us = clock_now_us() + RETRY_US;
        return status;
    }
    if ((status = compositor_watch(compositor, &own->due_us, err)) < 0)
        return status;
    if (!compositor_is_ready(compositor))
        return error_set(err, FAULT_PENDING, "connecting to the Wayland display %s",
                         compositor->name);
    if (!own->capture.protocol.name && (status = choose_protocol(own, err)) < 0)
        return status;
    status = output_capture_update(&own->capture, &compositor->outputs,
                                   &own->source.options.confinement, err);
    if (status == 0)
        keep_to_monitor(own);
    cursor_capture_update(&own->cursors, &own->capture);
    own->due_us = earlier_us(own->due_us, own->capture.due_us);
    compositor_flush(compositor);
    return status;
}

static void wayland_poll(struct source *source)
{
    struct wayland_source *own = (struct wayland_source *)source;
    if (!own->compositor.display && clock_now_us() < own->due_us)
        return;
    struct error why;
    int status = update(own, &why);
    source_set_outcome(source, status, &why, &own->capture.image);
}

static struct source_wakeup wayland_wakeup(struct source *source)
{
    const struct wayland_source *own = (struct wayland_source *)source;
    return (struct source_wakeup){compositor_fd(&own->compositor), own->due_us};
}

static bool wayland_has_changes(const struct source *source, uint32_t window)
{
    return window || output_capture_has_changes(&((const struct wayland_source *)source)->capture);
}

static int wayland_grab(struct source *source, uint32_t window, enum grab_mode mode,
                        struct frame *out, struct error *err)
{
    struct wayland_source *own = (struct wayland_source *)source;
    if (!source->status.online)
        return source_offline(source, err);
    if (window)
        return error_set(
            err, FAULT_UNSUPPORTED,
            "%s gives whole outputs here: a window by itself takes "
            "ext_foreign_toplevel_image_capture_source_manager_v1, which %s. Use crop",
            source->status.method,
            compositor_version(&own->compositor,
                               &ext_foreign_toplevel_image_capture_source_manager_v1_interface)
                ? "tilecast does not use"
                : "the compositor lacks");
    int status = output_capture_grab(&own->capture, mode, out);
    compositor_flush(&own->compositor);
    if (status == FAULT_PENDING)
        own->due_us = 0; /* to begin timing the answer */
    return status;
}

/* wlroots draws it in software on a headless output, until 0.19 and ext-image-copy-capture. */
static bool has_pointer_in_picture(const struct wayland_source *own)
{
    return strncmp(own->capture.image.monitors[0].name, "HEADLESS-", 9) == 0;
}

static void wayland_cursor(struct source *source, struct cursor *out)
{
    const struct wayland_source *own = (struct wayland_source *)source;
    if (own->capture.protocol.gives_pointer)
        cursor_capture_get(&own->cursors, &own->capture, out);
    else if (has_pointer_in_picture(own))
        *out = cursor_hidden();
    else
        last_move_cursor(&own->last_move, own->capture.image.area, out);
}

static int wayland_describe(struct source *source, struct screen_layout *layout, struct error *err)
{
    struct wayland_source *own = (struct wayland_source *)source;
    const struct compositor *compositor = &own->compositor;
    layout->can = (struct abilities){
        .list_windows = own->toplevels.is_supported,
        .separate_pointer = own->capture.protocol.gives_pointer,
        .input = compositor_version(compositor, &zwp_virtual_keyboard_manager_v1_interface) &&
                 compositor_version(compositor, &zwlr_virtual_pointer_manager_v1_interface),
        .clipboard = compositor_version(compositor, &zwlr_data_control_manager_v1_interface)};
    struct bytes windows = {0};
    int status = toplevels_list(&own->toplevels, &windows, err);
    layout->windows = (struct window *)windows.data;
    layout->window_count = (int)(windows.size / sizeof *layout->windows);
    return status;
}

static void wayland_close(struct source *source)
{
    disconnect((struct wayland_source *)source);
    free(source);
}

static const struct source_ops wayland_ops = {
    .close = wayland_close,
    .wakeup = wayland_wakeup,
    .poll = wayland_poll,
    .has_changes = wayland_has_changes,
    .grab = wayland_grab,
    .cursor = wayland_cursor,

    .describe = wayland_describe,
};

/* With no compositor to ask yet, the session's name must do. */
static bool needs_portal(const struct wayland_source *own)
{
    enum desktop desktop = compositor_desktop(&own->compositor);
    if (compositor_is_ready(&own->compositor))
        return !own->capture.protocol.name;
    return desktop == DESKTOP_GNOME || desktop == DESKTOP_KDE;
}

int wayland_source_open(struct source **out, const struct source_options *options,
                        struct error *err)
{
    if (options->confinement.window)
        return error_set(err, FAULT_INVALID,
                         "--window is for X11: on Wayland, use --crop or --monitor");
    struct wayland_source *own = calloc(1, sizeof *own);
    if (!own)
        return error_no_memory(err);
    own->source = (struct source){
        .ops = &wayland_ops,
        .options = *options,
        .status = {.kind = "wayland", .method = "none", .live = true, .tells_of_pointer = true},
        .display = {DISPLAY_WAYLAND, source_wayland_name(options), .last_move = &own->last_move,
                    .toplevels = &own->toplevels}};
    source_await_start(&own->source, COMPOSITOR_PATIENCE_US / US_PER_MS + 100);
    *err = own->source.status.error;
    if (err->cause != FAULT_NO_LIBRARY && !needs_portal(own)) {
        *out = &own->source;
        return 0;
    }
    wayland_close(&own->source);
    return err->cause == FAULT_NO_LIBRARY ? FAULT_NO_LIBRARY
                                          : portal_source_open(out, options, err);
}
