/* wlr-screencopy: each frame is an object of its own, which says what buffer it wants. */
#include <protocols/wlr-screencopy-unstable-v1.h>

#include "capture/wayland/compositor.h"
#include "capture/wayland/copier.h"

static void cancel(struct copier *copier)
{
    if (copier->frame)
        zwlr_screencopy_frame_v1_destroy(copier->frame);
    copier->frame = NULL;
}

static void end(struct copier *copier, enum copier_state state)
{
    cancel(copier);
    copier->state = state;
}

static void copy(struct copier *copier)
{
    if (shm_buffer_fit(&copier->buffer, copier->protocol->shm, copier->offered, &copier->why) < 0)
        end(copier, COPIER_FAILED);
    else if (copier->forced)
        zwlr_screencopy_frame_v1_copy(copier->frame, copier->buffer.object);
    else
        zwlr_screencopy_frame_v1_copy_with_damage(copier->frame, copier->buffer.object);
}

static void on_frame(void *context, struct wayland_event event)
{
    /* A picture that is upside down is the same as one that is mirrored and turned. */
    static const int upside_down[8] = {6, 5, 4, 7, 2, 1, 0, 3};
    struct copier *copier = context;
    const union wl_argument *args = event.arguments;
    bool says_when_done = wl_proxy_get_version(event.object) >= 3;
    if (event_is(event, "buffer"))
        copier->offered = (struct shm_layout){args[0].u, args[1].i, args[2].i, args[3].i};
    if (event_is(event, says_when_done ? "buffer_done" : "buffer")) {
        copy(copier);
    } else if (event_is(event, "flags")) {
        bool inverts = args[0].u & ZWLR_SCREENCOPY_FRAME_V1_FLAGS_Y_INVERT;
        int transform = copier->output->transform;
        copier->buffer.raw.transform = inverts ? upside_down[transform] : transform;
        copier->forced |= inverts; /* compositors differ on whether its damage is inverted too */
    } else if (event_is(event, "damage")) {
        copier_add_damage(copier, args);
    } else if (event_is(event, "ready")) {
        end(copier, COPIER_READY);
    } else if (event_is(event, "failed")) {
        end(copier, COPIER_FAILED);
    }
}

static void ask(struct copier *copier)
{
    static const struct wayland_handler handler = {on_frame};
    /* Once a client has asked for the pointer, wlroots paints it into every client's frames, and
     * goes on until its shape next changes. */
    const bool with_pointer = false;
    copier->frame =
        wayland_listen(zwlr_screencopy_manager_v1_capture_output(
                           copier->protocol->manager, with_pointer, copier->output->object),
                       &handler, copier);
}

bool wlr_protocol_bind(struct copy_protocol *protocol, struct compositor *compositor)
{
    if (compositor_version(compositor, &zwlr_screencopy_manager_v1_interface) <
        ZWLR_SCREENCOPY_FRAME_V1_COPY_WITH_DAMAGE_SINCE_VERSION)
        return false;
    *protocol = (struct copy_protocol){
        "wlr-screencopy", ask, cancel,
        compositor_bind(compositor, &zwlr_screencopy_manager_v1_interface, 3),
        .shm = compositor_bind(compositor, &wl_shm_interface, 1)};
    return true;
}
