/* wlr-screencopy: each frame is an object of its own, which says what buffer it wants. */
#include <protocols/wlr-screencopy-unstable-v1.h>

#include "capture/wayland/events.h"
#include "capture/wayland/tap.h"

static void hang_up(struct tap *tap)
{
    if (tap->frame)
        zwlr_screencopy_frame_v1_destroy(tap->frame);
    tap->frame = NULL;
}

static void end(struct tap *tap, enum tap_state state)
{
    hang_up(tap);
    tap->state = state;
}

static void copy(struct tap *tap)
{
    if (shm_buffer_fit(&tap->buffer, tap->means->shm, tap->offered, &tap->why) < 0)
        end(tap, TAP_FAILED);
    else if (tap->forced)
        zwlr_screencopy_frame_v1_copy(tap->frame, tap->buffer.object);
    else
        zwlr_screencopy_frame_v1_copy_with_damage(tap->frame, tap->buffer.object);
}

static void on_frame(void *context, struct event event)
{
    /* A picture that is upside down is the same as one that is mirrored and turned. */
    static const int upside_down[8] = {6, 5, 4, 7, 2, 1, 0, 3};
    struct tap *tap = context;
    const union wl_argument *with = event.arguments;
    bool says_when_done = wl_proxy_get_version(event.object) >= 3;
    if (event_is(event, "buffer"))
        tap->offered = (struct shm_terms){with[0].u, with[1].i, with[2].i, with[3].i};
    if (event_is(event, says_when_done ? "buffer_done" : "buffer")) {
        copy(tap);
    } else if (event_is(event, "flags")) {
        bool inverts = with[0].u & ZWLR_SCREENCOPY_FRAME_V1_FLAGS_Y_INVERT;
        int transform = tap->output->transform;
        tap->buffer.raw.transform = inverts ? upside_down[transform] : transform;
        tap->forced |= inverts; /* compositors differ on whether its damage is inverted too */
    } else if (event_is(event, "damage")) {
        tap_add_damage(tap, with);
    } else if (event_is(event, "ready")) {
        end(tap, TAP_READY);
    } else if (event_is(event, "failed")) {
        end(tap, TAP_FAILED);
    }
}

static void ask(struct tap *tap)
{
    static const struct handler handler = {on_frame};
    /* Once a client has asked for the pointer, wlroots paints it into every client's frames, and
     * goes on until its shape next changes. */
    const bool with_pointer = false;
    tap->frame = events_hear(zwlr_screencopy_manager_v1_capture_output(
                                 tap->means->manager, with_pointer, tap->output->object),
                             &handler, tap);
}

bool wlr_means_bind(struct means *means, struct compositor *compositor)
{
    if (compositor_version(compositor, &zwlr_screencopy_manager_v1_interface) <
        ZWLR_SCREENCOPY_FRAME_V1_COPY_WITH_DAMAGE_SINCE_VERSION)
        return false;
    *means = (struct means){"wlr-screencopy", ask, hang_up,
                            compositor_bind(compositor, &zwlr_screencopy_manager_v1_interface, 3),
                            .shm = compositor_bind(compositor, &wl_shm_interface, 1)};
    return true;
}
