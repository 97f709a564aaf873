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

void cursor_capture_start(struct cursor_capture *cursors, struct compositor *compositor)
{
    static const struct wayland_handler handler = {on_seat};
    cursors->is_hyprland = compositor_desktop(compositor) == DESKTOP_HYPRLAND;
    if ((cursors->seat = compositor_bind(compositor, &wl_seat_interface, 1)))
        wayland_listen(cursors->seat, &handler, cursors);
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
                         const struct cursor_capture *cursors)
{
    static const struct wayland_handler handler = {on_session};
    each->source = ext_output_image_capture_source_manager_v1_create_source(
        screen->protocol->output_sources, screen->output->object);
    each->copier = (struct copier){screen->protocol, screen->output, screen->output_id};
    each->copier.cursor_session =
        wayland_listen(ext_image_copy_capture_manager_v1_create_pointer_cursor_session(
                           screen->protocol->manager, each->source, cursors->pointer),
                       &handler, each);
    each->exists = !cursors->is_hyprland;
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

static void close_all(struct cursor_capture *cursors)
{
    for (int i = 0; i < MONITORS_MAX; i++)
        close_session(&cursors->each[i]);
    if (cursors->pointer)
        wl_pointer_destroy(cursors->pointer);
    cursors->pointer = NULL;
}

void cursor_capture_update(struct cursor_capture *cursors, struct output_capture *capture)
{
    if (!cursors->seat_has_pointer || cursors->outputs_version != capture->outputs_version)
        close_all(cursors);
    if (!cursors->seat_has_pointer)
        return;
    cursors->outputs_version = capture->outputs_version;
    if (!cursors->pointer)
        cursors->pointer = wl_seat_get_pointer(cursors->seat);
    for (int i = 0; i < MONITORS_MAX; i++) {
        struct output_cursor *each = &cursors->each[i];
        struct copier *copier = &each->copier;
        if (!capture->slots[i].copier.output_id) {
            close_session(each);
            continue;
        }
        if (!copier->cursor_session)
            open_session(each, &capture->slots[i].copier, cursors);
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
            capture->due_us = earlier_us(capture->due_us, copier->asked_us + RETRY_US);
        }
    }
}

void cursor_capture_free(struct cursor_capture *cursors)
{
    close_all(cursors);
    *cursors = (struct cursor_capture){0};
}

void cursor_capture_get(const struct cursor_capture *cursors, const struct output_capture *capture,
                        struct cursor *out)
{
    for (int i = 0; i < MONITORS_MAX; i++) {
        const struct output_cursor *each = &cursors->each[i];
        if (!each->is_here)
            continue;
        int monitor = capture->slots[i].monitor;
        double scale = cursors->is_hyprland ? capture->image.scales[monitor] : 1;
        struct cursor cursor = each->image.cursor;
        cursor.place = rect_moved(cursor.place, (int)lround((each->x - each->hotspot[0]) * scale),
                                  (int)lround((each->y - each->hotspot[1]) * scale));
        cursor.hotspot_x = (int)lround(each->hotspot[0] * scale);
        cursor.hotspot_y = (int)lround(each->hotspot[1] * scale);
        *out = screen_image_place_cursor(&capture->image, monitor, cursor);
    }
}
