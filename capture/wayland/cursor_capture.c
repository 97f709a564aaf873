#include "capture/wayland/cursor_capture.h"

#include <math.h>
#include <protocols/ext-image-capture-source-v1.h>
#include <protocols/ext-image-copy-capture-v1.h>

#include "capture/wayland/compositor.h"

#define RETRY_US (100 * US_PER_MS)

static void on_seat(void *context, struct wayland_event event)
{
    if (event_is(event, "capabilities"))
        ((struct cursor_capture *)context)->seat_has_pointer =
            event.arguments[0].u & WL_SEAT_CAPABILITY_POINTER;
}

void cursor_capture_start(struct cursor_capture *pointers, struct compositor *compositor)
{
    static const struct wayland_handler handler = {on_seat};
    pointers->is_hyprland = compositor_desktop(compositor) == DESKTOP_HYPRLAND;
    if ((pointers->seat = compositor_bind(compositor, &wl_seat_interface, 1)))
        wayland_listen(pointers->seat, &handler, pointers);
}

static void on_session(void *context, struct wayland_event event)
{
    struct output_cursor *each = context;
    each->exists = true;
    if (event_is(event, "position")) {
        each->x = event.arguments[0].i;
        each->y = event.arguments[1].i;
    } else if (event_is(event, "hotspot")) {
        each->next_hotspot[0] = event.arguments[0].i;
        each->next_hotspot[1] = event.arguments[1].i;
    } else {
        each->is_here = event_is(event, "enter");
    }
}

static void open_session(struct output_cursor *each, const struct copier *screen,
                         const struct cursor_capture *pointers)
{
    static const struct wayland_handler handler = {on_session};
    each->source = ext_output_image_capture_source_manager_v1_create_source(
        screen->protocol->output_sources, screen->output->object);
    each->copier = (struct copier){screen->protocol, screen->output, screen->output_id};
    each->copier.cursor_session =
        wayland_listen(ext_image_copy_capture_manager_v1_create_pointer_cursor_session(
                           screen->protocol->manager, each->source, pointers->pointer),
                       &handler, each);
    each->exists = !pointers->is_hyprland;
}

static void close_session(struct output_cursor *each)
{
    struct ext_image_copy_capture_cursor_session_v1 *session = each->copier.cursor_session;
    if (!session)
        return;
    copier_close(&each->copier);
    if (each->exists)
        ext_image_copy_capture_cursor_session_v1_destroy(session);
    else
        wl_proxy_destroy((struct wl_proxy *)session);
    ext_image_capture_source_v1_destroy(each->source);
    bytes_free(&each->image.argb);
    *each = (struct output_cursor){0};
}

static void close_all(struct cursor_capture *pointers)
{
    for (int i = 0; i < MONITORS_MAX; i++)
        close_session(&pointers->each[i]);
    if (pointers->pointer)
        wl_pointer_destroy(pointers->pointer);
    pointers->pointer = NULL;
}

void cursor_capture_update(struct cursor_capture *pointers, struct output_capture *screens)
{
    if (!pointers->seat_has_pointer || pointers->outputs_version != screens->outputs_version)
        close_all(pointers);
    if (!pointers->seat_has_pointer)
        return;
    pointers->outputs_version = screens->outputs_version;
    if (!pointers->pointer)
        pointers->pointer = wl_seat_get_pointer(pointers->seat);
    for (int i = 0; i < MONITORS_MAX; i++) {
        struct output_cursor *each = &pointers->each[i];
        struct copier *copier = &each->copier;
        if (!screens->each_output[i].copier.output_id) {
            close_session(each);
            continue;
        }
        if (!copier->cursor_session)
            open_session(each, &screens->each_output[i].copier, pointers);
        if (copier->state == COPIER_IDLE && each->exists) {
            copier_ask(copier, true);
        } else if (copier->state == COPIER_READY) {
            cursor_image_set(&each->image, copier->buffer.raw,
                             copier->buffer.layout.format == WL_SHM_FORMAT_ABGR8888);
            memcpy(each->hotspot, each->next_hotspot, sizeof each->hotspot);
            copier_ask(copier, false);
        } else if (copier->state == COPIER_FAILED && each->is_here &&
                   clock_now_us() >= copier->asked_us + RETRY_US) {
            copier_ask(copier, false);
        } else if (copier->state == COPIER_FAILED && each->is_here) {
            screens->due_us = earlier_us(screens->due_us, copier->asked_us + RETRY_US);
        }
    }
}

void cursor_capture_free(struct cursor_capture *pointers)
{
    close_all(pointers);
    *pointers = (struct cursor_capture){0};
}

void cursor_capture_get(const struct cursor_capture *pointers, const struct output_capture *screens,
                        struct cursor *out)
{
    for (int i = 0; i < MONITORS_MAX; i++) {
        const struct output_cursor *each = &pointers->each[i];
        if (!each->is_here)
            continue;
        const struct logical_monitor *monitor =
            &screens->image.monitors[screens->each_output[i].monitor];
        double scale = pointers->is_hyprland ? monitor_scale(monitor) : 1;
        struct cursor cursor = each->image.cursor;
        cursor.place = rect_moved(cursor.place, (int)lround((each->x - each->hotspot[0]) * scale),
                                  (int)lround((each->y - each->hotspot[1]) * scale));
        *out = screen_image_place_cursor(&screens->image, screens->each_output[i].monitor, cursor);
    }
}
