#include "capture/source.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "capture/backend.h"

#define DEFAULT_FPS 60

int source_open(struct source **out, const struct source_options *options, struct error *err)
{
    if (options->swap_chain)
        return swap_chain_source_open(out, options, err);
    struct source_options settled = *options;
    if (settled.fps <= 0)
        settled.fps = DEFAULT_FPS;
    if (settled.confinement.monitor && settled.confinement.window)
        return error_set(err, FAULT_INVALID, "give --monitor or --window, not both");
    if (strcmp(settled.spec, "auto") == 0)
        settled.spec = source_of_session(settled.display, settled.wayland_display);
    if (strcmp(settled.spec, "auto") == 0)
        return error_set(
            err, FAULT_INVALID,
            "DISPLAY=%s is not the Xwayland of WAYLAND_DISPLAY=%s, so either could be meant: "
            "give --source x11 or --source wayland",
            settled.display, settled.wayland_display);
    if (strcmp(settled.spec, "x11") == 0)
        return x11_source_open(out, &settled, err);
    if (settled.framebuffer)
        return error_set(err, FAULT_INVALID, "--framebuffer is for the source x11");
    if (strcmp(settled.spec, "wayland") == 0)
        return wayland_source_open(out, &settled, err);
    if (strcmp(settled.spec, "portal") == 0)
        return portal_source_open(out, &settled, err);
    return video_source_open(out, &settled, err);
}

const char *source_wayland_name(const struct source_options *options)
{
    const char *name = options->wayland_display;
    return name && *name ? name : WAYLAND_DEFAULT_NAME;
}

void source_await_start(struct source *source, int timeout_ms)
{
    int64_t until_us = clock_now_us() + timeout_ms * US_PER_MS;
    for (source_poll(source); source->status.error.cause == FAULT_PENDING; source_poll(source)) {
        struct source_wakeup wakeup = source_wakeup(source);
        struct pollfd fds[] = {{.fd = wakeup.fd, .events = POLLIN},
                               {.fd = source->options.cancel_fd, .events = POLLIN}};
        poll(fds, COUNT_OF(fds), clock_ms_until(earlier_us(wakeup.due_us, until_us)));
        if (fds[1].revents || clock_now_us() >= until_us)
            return;
    }
}

void source_set_outcome(struct source *source, int code, const struct error *why,
                        const struct screen_image *image)
{
    struct source_status *status = &source->status;
    status->online = code == 0;
    status->error = code ? *why : (struct error){0};
    status->error.cause = code == FAULT_OFFLINE ? 0 : code;
    if (code)
        return;
    source->monitors = image->monitors;
    source->monitor_count = image->count;
    source->area = image->area;
    status->width = image->area.width;
    status->height = image->area.height;
}

static void clear_layout(struct screen_layout *layout)
{
    free(layout->monitors);
    free(layout->windows);
    *layout = (struct screen_layout){0};
}

void source_close(struct source *source)
{
    if (!source)
        return;
    clear_layout(&source->layout);
    source->ops->close(source);
}

const struct source_status *source_status(const struct source *source)
{
    return &source->status;
}

const struct display_address *source_display(const struct source *source)
{
    return &source->display;
}

int source_has_no_windows(uint32_t window, struct error *err)
{
    return error_set(err, FAULT_NO_WINDOW, "there is no window 0x%x: only an X display has windows",
                     window);
}

int source_offline(const struct source *source, struct error *err)
{
    *err = source->status.error;
    return FAULT_OFFLINE;
}

struct source_wakeup source_wakeup(struct source *source)
{
    return source->ops->wakeup(source);
}

void source_poll(struct source *source)
{
    source->ops->poll(source);
}

bool source_has_changes(const struct source *source, uint32_t window)
{
    return source->status.online && source->ops->has_changes(source, window);
}

int source_grab(struct source *source, uint32_t window, enum grab_mode mode, struct frame *out,
                struct error *err)
{
    if (window != SOURCE_ROOT && confinement_is_set(&source->options.confinement))
        return error_set(err, FAULT_FORBIDDEN,
                         "only a part of the screen is shared, so no window is");
    return source->ops->grab(source, window, mode, out, err);
}

int source_locate(struct source *source, uint32_t window, struct rect *place, struct error *err)
{
    bool has_windows = source->ops->locate && !confinement_is_set(&source->options.confinement);
    if (window != SOURCE_ROOT && !has_windows) /* a grab says why not */
        return source_grab(source, window, GRAB_KNOWN, &(struct frame){0}, err);
    if (source->ops->locate)
        return source->ops->locate(source, window, place, err);
    *place = (struct rect){0, 0, source->status.width, source->status.height};
    return source->status.online ? 0 : source_offline(source, err);
}

int source_release(struct source *source, struct error *err)
{
    return source->ops->release ? source->ops->release(source, err) : 0;
}

void source_forget_window(struct source *source, uint32_t window)
{
    if (source->ops->forget_window && window != SOURCE_ROOT)
        source->ops->forget_window(source, window);
}

void source_cursor(struct source *source, struct cursor *out)
{
    *out = (struct cursor){0};
    if (source->ops->cursor && source->status.online)
        source->ops->cursor(source, out);
}

int source_find_monitor(struct source *source, const char *name, struct rect *out,
                        struct error *err)
{
    if (confinement_is_set(&source->options.confinement))
        return error_set(err, FAULT_FORBIDDEN,
                         "only a part of the screen is shared, so no monitor is");
    if (!source->status.online)
        return source_offline(source, err);
    if (source->monitor_count)
        return monitors_find_place(source->monitors, source->monitor_count, name, out, err);
    struct monitor sole = monitor_of_screen(source->status.width, source->status.height);
    return monitors_find_place(&sole, 1, name, out, err);
}

int source_window_key(struct source *source, uint32_t window, char key[WINDOW_KEY_SIZE],
                      struct error *err)
{
    key[0] = '\0';
    if (source->ops->window_key && source->status.online)
        source->ops->window_key(source, window, key);
    return source->status.online ? 0 : source_offline(source, err);
}

int source_describe(struct source *source, const struct screen_layout **out, struct error *err)
{
    struct screen_layout *layout = &source->layout;
    clear_layout(layout);
    if (!source->status.online)
        return source_offline(source, err);
    int status = source->ops->describe ? source->ops->describe(source, layout, err) : 0;
    if (status < 0)
        return status;
    layout->width = source->status.width;
    layout->height = source->status.height;
    *out = layout;
    layout->monitors = calloc((size_t)source->monitor_count + 1, sizeof *layout->monitors);
    if (!layout->monitors)
        return error_no_memory(err);
    struct rect area = source->area;
    for (int i = 0; i < source->monitor_count; i++) {
        struct monitor monitor = source->monitors[i];
        monitor.place = rect_moved(rect_intersect(monitor.place, area), -area.x, -area.y);
        if (!rect_is_empty(monitor.place))
            layout->monitors[layout->monitor_count++] = monitor;
    }
    if (layout->monitor_count == 0)
        layout->monitors[layout->monitor_count++] =
            monitor_of_screen(layout->width, layout->height);
    return 0;
}
