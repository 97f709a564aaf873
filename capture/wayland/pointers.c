#include "capture/wayland/pointers.h"

#include <math.h>
#include <protocols/ext-image-capture-source-v1.h>
#include <protocols/ext-image-copy-capture-v1.h>

#include "capture/wayland/events.h"

#define RETRY_US (100 * US_PER_MS)

static void on_seat(void *context, struct event event)
{
    if (event_is(event, "capabilities"))
        ((struct pointers *)context)->seat_has_pointer =
            event.arguments[0].u & WL_SEAT_CAPABILITY_POINTER;
}

void pointers_follow(struct pointers *pointers, struct compositor *compositor)
{
    static const struct handler handler = {on_seat};
    pointers->is_hyprland = compositor_desktop(compositor) == DESKTOP_HYPRLAND;
    if ((pointers->seat = compositor_bind(compositor, &wl_seat_interface, 1)))
        events_hear(pointers->seat, &handler, pointers);
}

static void on_session(void *context, struct event event)
{
    struct output_pointer *each = context;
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

static void open_session(struct output_pointer *each, const struct tap *screen,
                         const struct pointers *pointers)
{
    static const struct handler handler = {on_session};
    each->source = ext_output_image_capture_source_manager_v1_create_source(
        screen->means->output_sources, screen->output->object);
    each->tap = (struct tap){screen->means, screen->output, screen->output_id};
    each->tap.cursor_session =
        events_hear(ext_image_copy_capture_manager_v1_create_pointer_cursor_session(
                        screen->means->manager, each->source, pointers->pointer),
                    &handler, each);
    each->exists = !pointers->is_hyprland;
}

static void close_session(struct output_pointer *each)
{
    struct ext_image_copy_capture_cursor_session_v1 *session = each->tap.cursor_session;
    if (!session)
        return;
    tap_close(&each->tap);
    if (each->exists)
        ext_image_copy_capture_cursor_session_v1_destroy(session);
    else
        wl_proxy_destroy((struct wl_proxy *)session);
    ext_image_capture_source_v1_destroy(each->source);
    bytes_free(&each->sprite.argb);
    *each = (struct output_pointer){0};
}

static void close_all(struct pointers *pointers)
{
    for (int i = 0; i < PANES_MAX; i++)
        close_session(&pointers->each[i]);
    if (pointers->pointer)
        wl_pointer_destroy(pointers->pointer);
    pointers->pointer = NULL;
}

void pointers_tend(struct pointers *pointers, struct screens *screens)
{
    if (!pointers->seat_has_pointer || pointers->outputs_version != screens->outputs_version)
        close_all(pointers);
    if (!pointers->seat_has_pointer)
        return;
    pointers->outputs_version = screens->outputs_version;
    if (!pointers->pointer)
        pointers->pointer = wl_seat_get_pointer(pointers->seat);
    for (int i = 0; i < PANES_MAX; i++) {
        struct output_pointer *each = &pointers->each[i];
        struct tap *tap = &each->tap;
        if (!screens->taps[i].tap.output_id) {
            close_session(each);
            continue;
        }
        if (!tap->cursor_session)
            open_session(each, &screens->taps[i].tap, pointers);
        if (tap->state == TAP_IDLE && each->exists) {
            tap_ask(tap, true);
        } else if (tap->state == TAP_READY) {
            sprite_take(&each->sprite, tap->buffer.raw,
                        tap->buffer.terms.format == WL_SHM_FORMAT_ABGR8888);
            memcpy(each->hotspot, each->next_hotspot, sizeof each->hotspot);
            tap_ask(tap, false);
        } else if (tap->state == TAP_FAILED && each->is_here &&
                   clock_now_us() >= tap->asked_us + RETRY_US) {
            tap_ask(tap, false);
        } else if (tap->state == TAP_FAILED && each->is_here) {
            screens->due_us = earlier_us(screens->due_us, tap->asked_us + RETRY_US);
        }
    }
}

void pointers_free(struct pointers *pointers)
{
    close_all(pointers);
    *pointers = (struct pointers){0};
}

void pointers_cursor(const struct pointers *pointers, const struct screens *screens,
                     struct cursor *out)
{
    for (int i = 0; i < PANES_MAX; i++) {
        const struct output_pointer *each = &pointers->each[i];
        if (!each->is_here)
            continue;
        const struct pane *pane = &screens->mosaic.panes[screens->taps[i].pane];
        double scale = pointers->is_hyprland ? pane_scale(pane) : 1;
        struct cursor cursor = each->sprite.cursor;
        cursor.place = rect_moved(cursor.place, (int)lround((each->x - each->hotspot[0]) * scale),
                                  (int)lround((each->y - each->hotspot[1]) * scale));
        *out = mosaic_place_cursor(&screens->mosaic, screens->taps[i].pane, cursor);
    }
}
