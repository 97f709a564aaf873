/* The source for GNOME and KDE. It asks the portal, and decides when it may ask again: after a
 * fault, a change of monitors or a locked screen, but never after the user has said no. */
#include <stdlib.h>
#include <sys/epoll.h>
#include <unistd.h>

#include "capture/backend.h"
#include "capture/portal/portal.h"
#include "capture/portal/screen_lock.h"
#include "capture/portal/streams.h"
#include "capture/wayland/compositor.h"

#define RETRY_US (500 * US_PER_MS)
#define LONGEST_RETRY_US (16 * US_PER_S)
#define STARTING_US (30 * US_PER_S) /* D-Bus may have to start the portal, and that its backend */
#define FIRST_FRAME_US (5 * US_PER_S)
#define DIALOG_AFTER_US (700 * US_PER_MS) /* with a token, the answer has come by then */
/* When a session ends, its cause is reported by another way, up to so long before or after. */
#define CAUSE_US US_PER_S

struct portal_source {
    struct source source;
    struct portal portal;
    struct portal_streams *streams;
    struct screen_image image;
    uint32_t output_ids[MONITORS_MAX];
    unsigned outputs_version; /* as the seat was last told */
    bool is_rearranged, has_shown;
    int epoll_fd;
    int64_t due_us;

    /* These two are only watched, since the portal does not say why a session has ended. */
    struct compositor compositor;
    struct screen_lock lock;
    bool has_connected;
    unsigned changes; /* of the outputs, as last counted */
    int64_t changed_us, lock_asked_us;

    enum portal_stage stage; /* as last seen */
    int64_t entered_us, broken_us, backoff_us;
    struct error fault;
};

static void watch(struct portal_source *own, int fd)
{
    epoll_ctl(own->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN});
}

static bool has_come(struct portal_source *own, int64_t time_us)
{
    bool has = clock_now_us() >= time_us;
    own->due_us = has ? own->due_us : earlier_us(own->due_us, time_us);
    return has;
}

static void enter(struct portal_source *own, enum portal_stage stage)
{
    own->stage = stage;
    own->entered_us = clock_now_us();
    if (stage < PORTAL_FAILED)
        return;
    own->due_us = 0; /* to find the cause, or when to ask again */
    streams_close(own->streams);
    own->streams = NULL;
    own->broken_us = 0;
    portal_close(&own->portal);
}

static int watch_compositor(struct portal_source *own, struct error *err)
{
    struct compositor *compositor = &own->compositor;
    int status =
        compositor->display ? 0 : compositor_connect(compositor, own->source.display.name, err);
    if (status == FAULT_NO_LIBRARY ||
        (status < 0 && !own->has_connected && !own->source.options.wayland_display))
        return 0; /* the portal also serves X11 */
    if (status < 0 || (status = compositor_dispatch(compositor, err)) < 0) {
        compositor_disconnect(compositor);
        if (own->stage != PORTAL_REFUSED && own->stage != PORTAL_STOPPED)
            enter(own, PORTAL_FAILED);
        own->due_us = clock_now_us() + RETRY_US;
        own->fault = *err;
        own->backoff_us = RETRY_US;
        return status;
    }
    watch(own, compositor_fd(compositor));
    own->has_connected = true;
    return compositor_watch(compositor, &own->due_us, err);
}

/* Plasma 5 gives no position, and the size in pixels. */
static bool fits(const struct wayland_output *output, struct rect granted, bool has_position)
{
    struct rect logical = output->logical;
    if (rect_is_empty(logical) || has_position)
        return !rect_is_empty(logical) && rect_equal(granted, logical);
    return (granted.width == logical.width && granted.height == logical.height) ||
           (granted.width == output->mode_width && granted.height == output->mode_height);
}

/* Finds the id of the compositor's output behind each stream, or 0. The portal gives a stream's
 * place only once, or before Plasma 6.6 not at all, and KWin keeps the stream when that changes. */
static void stream_outputs_find(const struct grant *grant, const struct outputs *outputs,
                                uint32_t ids[MONITORS_MAX])
{
    bool is_taken[MONITORS_MAX] = {0};
    for (int stream = 0; stream < MONITORS_MAX; stream++) {
        ids[stream] = 0;
        for (int slot = 0; stream < grant->monitor_count && slot < MONITORS_MAX && !ids[stream];
             slot++) {
            const struct wayland_output *output = &outputs->slots[slot];
            if (!is_taken[slot] && fits(output, grant->granted[stream], grant->has_positions)) {
                is_taken[slot] = true;
                ids[stream] = output->id;
            }
        }
    }
}

/* Gives the monitors the logical places that those outputs have now. */
static void stream_outputs_place(const uint32_t ids[MONITORS_MAX], const struct outputs *outputs,
                                 struct logical_monitor monitors[MONITORS_MAX])
{
    for (int stream = 0; stream < MONITORS_MAX; stream++) {
        for (int slot = 0; ids[stream] && slot < MONITORS_MAX; slot++) {
            if (outputs->slots[slot].id == ids[stream])
                monitors[stream].logical = outputs->slots[slot].logical;
        }
    }
}

static int update_streams(struct portal_source *own, struct error *err)
{
    struct portal *portal = &own->portal;
    const struct outputs *outputs = &own->compositor.outputs;
    if (portal->pipewire_fd >= 0) {
        int fd = portal->pipewire_fd;
        portal->pipewire_fd = -1;
        own->has_shown = false;
        stream_outputs_find(&portal->grant, outputs, own->output_ids);
        if (streams_open(&own->streams, fd, &portal->grant, &own->fault) == 0)
            watch(own, streams_fd(own->streams));
    }
    struct logical_monitor monitors[MONITORS_MAX];
    memcpy(monitors, portal->grant.monitors, sizeof monitors);
    stream_outputs_place(own->output_ids, outputs, monitors);
    int status = own->streams ? streams_serve(own->streams, monitors, &own->due_us, &own->fault)
                              : FAULT_OFFLINE;
    if (status == FAULT_PENDING && has_come(own, own->entered_us + FIRST_FRAME_US))
        status = error_set(&own->fault, FAULT_OFFLINE, "PipeWire gives no frame");
    if (status == FAULT_OFFLINE) {
        own->broken_us = own->broken_us ? own->broken_us : clock_now_us();
        /* With no token, a fault that lasts would bring up one dialog after another. */
        if (has_come(own, own->broken_us + CAUSE_US))
            enter(own, own->has_shown || portal->has_token ? PORTAL_FAILED : PORTAL_STOPPED);
    }
    *err = own->fault;
    if (status < 0)
        return status;
    status = screen_image_arrange(&own->image, monitors, portal->grant.monitor_count,
                                  &own->source.options.confinement, err);
    if (status > 0 || !own->has_shown || own->outputs_version != outputs->version)
        portal_set_monitors(portal, monitors);
    own->outputs_version = outputs->version;
    own->is_rearranged |= status > 0;
    own->has_shown = true;
    own->backoff_us = RETRY_US;
    own->fault.text[0] = '\0';
    return min_int(status, 0);
}

/* Whether the lock's state is known as of that time, which may be yet to come. */
static bool knows_lock_at(struct portal_source *own, int64_t time_us)
{
    if (has_come(own, time_us) && own->lock_asked_us < time_us) {
        own->lock_asked_us = clock_now_us();
        screen_lock_ask(&own->lock);
        if (own->lock.bus)
            watch(own, sd_bus_get_fd(own->lock.bus));
    }
    return own->lock_asked_us >= time_us && !own->lock.awaited;
}

/* A session that the other side has ended was stopped by the user, unless a monitor has changed or
 * the screen has been locked at that time. */
static void find_cause(struct portal_source *own)
{
    unsigned changes = own->compositor.outputs.version;
    if (changes != own->changes && own->stage >= PORTAL_ASKING)
        own->changed_us = clock_now_us();
    own->changes = changes;
    if (own->stage != PORTAL_ENDED || !knows_lock_at(own, own->entered_us + CAUSE_US))
        return;
    bool has_cause = own->changed_us >= own->entered_us - CAUSE_US ||
                     screen_was_locked_at(&own->lock, own->entered_us);
    own->stage = has_cause ? PORTAL_FAILED : PORTAL_STOPPED;
}

static bool may_ask(struct portal_source *own)
{
    bool is_connecting = own->compositor.display && !compositor_is_ready(&own->compositor);
    if (is_connecting || (own->stage != PORTAL_CLOSED && own->stage != PORTAL_FAILED))
        return false;
    if (!knows_lock_at(own, own->entered_us + own->backoff_us))
        return false;
    if (screen_is_locked(&own->lock)) {
        own->backoff_us = RETRY_US;
        enter(own, PORTAL_FAILED);
        return false;
    }
    own->backoff_us = earlier_us(2 * own->backoff_us, LONGEST_RETRY_US);
    own->changed_us = own->lock.activated_us = 0;
    return true;
}

static void follow_portal(struct portal_source *own)
{
    struct portal *portal = &own->portal;
    screen_lock_serve(&own->lock);
    find_cause(own);
    if (may_ask(own)) {
        portal_open(portal);
        if (portal->bus)
            watch(own, sd_bus_get_fd(portal->bus));
    }
    portal_serve(portal);
    if (portal->stage >= PORTAL_FAILED)
        own->fault = portal->stage == PORTAL_FAILED ? portal->why : (struct error){0};
    if (portal->stage != PORTAL_CLOSED &&
        (portal->stage != own->stage || portal->stage == PORTAL_FAILED))
        enter(own, portal->stage);
    if (own->stage == PORTAL_PREPARING && has_come(own, own->entered_us + STARTING_US)) {
        error_describe(&own->fault, "the desktop portal does not answer");
        enter(own, PORTAL_FAILED);
    }
}

/* Returns why there is no picture, or 0. */
static int update(struct portal_source *own, struct error *err)
{
    own->due_us = INT64_MAX;
    int compositor = watch_compositor(own, err);
    if (compositor < 0 && !own->compositor.display)
        return compositor;
    struct error silence = *err;
    follow_portal(own);
    int status = own->stage == PORTAL_GRANTED ? update_streams(own, err) : 0;
    if (compositor < 0)
        return error_set(err, compositor, "%s", silence.text);
    if (own->stage == PORTAL_GRANTED)
        return status;
    if (own->stage == PORTAL_REFUSED)
        return error_set(err, FAULT_DECLINED,
                         "permission to share the screen was refused; start tilecast again to ask");
    if (own->stage == PORTAL_STOPPED)
        return error_set(
            err, FAULT_DECLINED, "sharing was stopped%s%s%s; start tilecast again to ask",
            own->fault.text[0] ? " (" : "", own->fault.text, own->fault.text[0] ? ")" : "");
    if (own->stage == PORTAL_FAILED && screen_is_locked(&own->lock))
        return error_set(err, FAULT_OFFLINE,
                         "the screen is locked; sharing resumes once it is unlocked");
    if (own->stage == PORTAL_ENDED)
        return error_set(err, FAULT_OFFLINE, "the desktop has ended the sharing");
    if (own->stage == PORTAL_ASKING && has_come(own, own->entered_us + DIALOG_AFTER_US))
        return error_set(err, FAULT_ASKING,
                         "waiting for permission: allow sharing in the dialog on the screen");
    if (own->fault.text[0])
        return error_set(err, FAULT_OFFLINE, "%s", own->fault.text);
    return error_set(err, FAULT_PENDING, "asking the desktop portal");
}

static void portal_poll(struct source *source)
{
    struct portal_source *own = (struct portal_source *)source;
    struct error why = {0};
    int status = update(own, &why);
    source_set_outcome(source, status, &why, &own->image);
}

static struct source_wakeup portal_wakeup(struct source *source)
{
    const struct portal_source *own = (struct portal_source *)source;
    return (struct source_wakeup){own->epoll_fd, own->due_us};
}

static bool portal_has_changes(const struct source *source, uint32_t window)
{
    const struct portal_source *own = (const struct portal_source *)source;
    return window || own->is_rearranged || streams_have_changes(own->streams);
}

static int portal_grab(struct source *source, uint32_t window, enum grab_mode mode,
                       struct frame *out, struct error *err)
{
    struct portal_source *own = (struct portal_source *)source;
    if (!source->status.online)
        return source_offline(source, err);
    if (window)
        return error_set(
            err, FAULT_UNSUPPORTED,
            "the desktop portal gives whole monitors here, and no window by its id. Use crop");
    streams_paint(own->streams, &own->image, own->is_rearranged);
    own->is_rearranged = false;
    return screen_image_grab(&own->image, mode == GRAB_WHOLE, out);
}

static void portal_cursor(struct source *source, struct cursor *out)
{
    const struct portal_source *own = (struct portal_source *)source;
    streams_cursor(own->streams, &own->image, out);
}

static int portal_describe(struct source *source, struct screen_layout *layout, struct error *err)
{
    (void)err;
    const struct grant *grant = &source->display.portal->grant;
    layout->can = (struct abilities){
        .separate_pointer = true, .input = grant->devices != 0, .clipboard = grant->has_clipboard};
    return 0;
}

static void portal_source_close(struct source *source)
{
    struct portal_source *own = (struct portal_source *)source;
    streams_close(own->streams);
    screen_lock_close(&own->lock);
    portal_release(&own->portal);
    compositor_disconnect(&own->compositor);
    screen_image_free(&own->image);
    close(own->epoll_fd);
    free(own);
}

static const struct source_ops portal_ops = {
    .close = portal_source_close,
    .wakeup = portal_wakeup,
    .poll = portal_poll,
    .has_changes = portal_has_changes,
    .grab = portal_grab,
    .cursor = portal_cursor,

    .describe = portal_describe,
};

int portal_source_open(struct source **out, const struct source_options *options, struct error *err)
{
    if (options->confinement.window)
        return error_set(err, FAULT_INVALID,
                         "--window is for X11: with the portal, use --crop or --monitor");
    struct portal_source *own = calloc(1, sizeof *own);
    if (!own)
        return error_no_memory(err);
    int status = streams_load(err);
    if (status < 0 || (status = portal_init(&own->portal, options, err)) < 0) {
        free(own);
        return status;
    }
    own->source = (struct source){
        .ops = &portal_ops,
        .options = *options,
        .status = {.kind = "wayland", .method = "portal", .live = true, .tells_of_pointer = true},
        .display = {DISPLAY_PORTAL, source_wayland_name(options), &own->portal}};
    own->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    own->backoff_us = RETRY_US;
    source_await_start(&own->source, COMPOSITOR_PATIENCE_US / US_PER_MS);
    *out = &own->source;
    return 0;
}
