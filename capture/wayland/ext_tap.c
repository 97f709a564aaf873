/* ext-image-copy-capture: a session says what buffer it wants. Its first frame comes at once, and
 * the others with damage. */
#include <protocols/ext-image-capture-source-v1.h>
#include <protocols/ext-image-copy-capture-v1.h>

#include "capture/wayland/events.h"
#include "capture/wayland/tap.h"

#define NO_FORMAT UINT32_MAX

static void drop_frame(struct tap *tap)
{
    if (tap->frame)
        ext_image_copy_capture_frame_v1_destroy(tap->frame);
    tap->frame = NULL;
}

static void hang_up(struct tap *tap)
{
    drop_frame(tap);
    if (tap->session)
        ext_image_copy_capture_session_v1_destroy(tap->session);
    if (tap->source)
        ext_image_capture_source_v1_destroy(tap->source);
    tap->session = tap->source = NULL;
}

static void on_frame(void *context, struct event event)
{
    struct tap *tap = context;
    if (event_is(event, "transform")) {
        tap->buffer.raw.transform = event.arguments[0].i & 7;
    } else if (event_is(event, "damage")) {
        tap_add_damage(tap, event.arguments);
    } else if (event_is(event, "ready") || event_is(event, "failed")) {
        tap->state = event_is(event, "ready") ? TAP_READY : TAP_FAILED;
        drop_frame(tap);
    }
}

static void capture(struct tap *tap)
{
    static const struct handler handler = {on_frame};
    tap->forced |= memcmp(&tap->offered, &tap->buffer.terms, sizeof tap->offered) != 0;
    if (shm_buffer_fit(&tap->buffer, tap->means->shm, tap->offered, &tap->why) < 0) {
        tap->state = TAP_FAILED;
        return;
    }
    tap->frame =
        events_hear(ext_image_copy_capture_session_v1_create_frame(tap->session), &handler, tap);
    ext_image_copy_capture_frame_v1_attach_buffer(tap->frame, tap->buffer.object);
    if (tap->forced)
        ext_image_copy_capture_frame_v1_damage_buffer(tap->frame, 0, 0, tap->offered.width,
                                                      tap->offered.height);
    ext_image_copy_capture_frame_v1_capture(tap->frame);
}

static void on_session(void *context, struct event event)
{
    struct tap *tap = context;
    struct shm_terms *best = &tap->best_so_far;
    const union wl_argument *with = event.arguments;
    if (event_is(event, "buffer_size")) {
        best->width = with[0].i;
        best->height = with[1].i;
    } else if (event_is(event, "shm_format")) {
        if (shm_format_rank(with[0].u, tap->cursor_session) <
            shm_format_rank(best->format, tap->cursor_session))
            best->format = with[0].u;
    } else if (event_is(event, "done")) {
        tap->offered = *best;
        best->format = NO_FORMAT;
        if (tap->state == TAP_WAITING && !tap->frame)
            capture(tap);
    } else if (event_is(event, "stopped")) {
        tap->state = TAP_FAILED;
    }
}

static void ask(struct tap *tap)
{
    static const struct handler handler = {on_session};
    const struct means *means = tap->means;
    if (tap->session) {
        capture(tap);
        return;
    }
    tap->best_so_far = (struct shm_terms){NO_FORMAT};
    if (tap->cursor_session) {
        tap->session =
            ext_image_copy_capture_cursor_session_v1_get_capture_session(tap->cursor_session);
    } else {
        tap->source = ext_output_image_capture_source_manager_v1_create_source(
            means->output_sources, tap->output->object);
        tap->session =
            ext_image_copy_capture_manager_v1_create_session(means->manager, tap->source, 0);
    }
    events_hear(tap->session, &handler, tap);
}

bool ext_means_bind(struct means *means, struct compositor *compositor)
{
    const struct wl_interface *manager = &ext_image_copy_capture_manager_v1_interface,
                              *sources = &ext_output_image_capture_source_manager_v1_interface;
    if (!compositor_version(compositor, manager) || !compositor_version(compositor, sources))
        return false;
    *means = (struct means){"ext-image-copy-capture",
                            ask,
                            hang_up,
                            compositor_bind(compositor, manager, 1),
                            compositor_bind(compositor, sources, 1),
                            compositor_bind(compositor, &wl_shm_interface, 1),
                            .gives_pointer = true};
    return true;
}
