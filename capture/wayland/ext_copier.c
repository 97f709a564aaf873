/* ext-image-copy-capture: a session says what buffer it wants. Its first frame comes at once, and
 * the others with damage. */
#include <protocols/ext-image-capture-source-v1.h>
#include <protocols/ext-image-copy-capture-v1.h>

#include "capture/wayland/compositor.h"
#include "capture/wayland/copier.h"

#define NO_FORMAT UINT32_MAX

static void drop_frame(struct copier *copier)
{
    if (copier->frame)
        ext_image_copy_capture_frame_v1_destroy(copier->frame);
    copier->frame = NULL;
}

static void cancel(struct copier *copier)
{
    drop_frame(copier);
    if (copier->session)
        ext_image_copy_capture_session_v1_destroy(copier->session);
    if (copier->source)
        ext_image_capture_source_v1_destroy(copier->source);
    copier->session = copier->source = NULL;
}

static void on_frame(void *context, struct wayland_event event)
{
    struct copier *copier = context;
    if (event_is(event, "transform")) {
        copier->buffer.raw.transform = event.arguments[0].i & 7;
    } else if (event_is(event, "damage")) {
        copier_add_damage(copier, event.arguments);
    } else if (event_is(event, "ready") || event_is(event, "failed")) {
        copier->state = event_is(event, "ready") ? COPIER_READY : COPIER_FAILED;
        drop_frame(copier);
    }
}

static void capture(struct copier *copier)
{
    static const struct wayland_handler handler = {on_frame};
    copier->forced |= memcmp(&copier->offered, &copier->buffer.layout, sizeof copier->offered) != 0;
    if (shm_buffer_fit(&copier->buffer, copier->protocol->shm, copier->offered, &copier->why) < 0) {
        copier->state = COPIER_FAILED;
        return;
    }
    copier->frame = wayland_listen(ext_image_copy_capture_session_v1_create_frame(copier->session),
                                   &handler, copier);
    ext_image_copy_capture_frame_v1_attach_buffer(copier->frame, copier->buffer.object);
    if (copier->forced)
        ext_image_copy_capture_frame_v1_damage_buffer(copier->frame, 0, 0, copier->offered.width,
                                                      copier->offered.height);
    ext_image_copy_capture_frame_v1_capture(copier->frame);
}

static void on_session(void *context, struct wayland_event event)
{
    struct copier *copier = context;
    struct shm_layout *best = &copier->best_so_far;
    const union wl_argument *args = event.arguments;
    if (event_is(event, "buffer_size")) {
        best->width = args[0].i;
        best->height = args[1].i;
    } else if (event_is(event, "shm_format")) {
        if (shm_format_rank(args[0].u, copier->cursor_session) <
            shm_format_rank(best->format, copier->cursor_session))
            best->format = args[0].u;
    } else if (event_is(event, "done")) {
        copier->offered = *best;
        best->format = NO_FORMAT;
        if (copier->state == COPIER_WAITING && !copier->frame)
            capture(copier);
    } else if (event_is(event, "stopped")) {
        copier->state = COPIER_FAILED;
    }
}

static void ask(struct copier *copier)
{
    static const struct wayland_handler handler = {on_session};
    const struct copy_protocol *protocol = copier->protocol;
    if (copier->session) {
        capture(copier);
        return;
    }
    copier->best_so_far = (struct shm_layout){NO_FORMAT};
    if (copier->cursor_session) {
        copier->session =
            ext_image_copy_capture_cursor_session_v1_get_capture_session(copier->cursor_session);
    } else {
        copier->source = ext_output_image_capture_source_manager_v1_create_source(
            protocol->output_sources, copier->output->object);
        copier->session =
            ext_image_copy_capture_manager_v1_create_session(protocol->manager, copier->source, 0);
    }
    wayland_listen(copier->session, &handler, copier);
}

bool ext_protocol_bind(struct copy_protocol *protocol, struct compositor *compositor)
{
    const struct wl_interface *manager = &ext_image_copy_capture_manager_v1_interface,
                              *sources = &ext_output_image_capture_source_manager_v1_interface;
    if (!compositor_version(compositor, manager) || !compositor_version(compositor, sources))
        return false;
    *protocol = (struct copy_protocol){"ext-image-copy-capture",
                                       ask,
                                       cancel,
                                       compositor_bind(compositor, manager, 1),
                                       compositor_bind(compositor, sources, 1),
                                       compositor_bind(compositor, &wl_shm_interface, 1),
                                       .gives_pointer = true};
    return true;
}
