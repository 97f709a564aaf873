/* Drives GNOME or KDE through the portal's RemoteDesktop. */
#include <linux/input-event-codes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/eventfd.h>

#include "input/portal/portal_seat.h"

/* A compositor makes its devices on first use, and its clients must then ask for them. */
#define BINDING_US (250 * US_PER_MS)
#define VERTICAL 0
#define HORIZONTAL 1
#define KDE_STEPS_A_NOTCH 15 /* it passes steps on as a distance */

static void disconnect(struct portal_seat *portal)
{
    user_layout_free(&portal->keyboard.layout);
    compositor_disconnect(&portal->session.client.compositor);
}

static void create_devices(struct portal_seat *portal)
{
    struct remote_session *session = &portal->session;
    struct wayland_client *client = &session->client;
    struct error err;
    disconnect(portal);
    portal->keyboard =
        (struct portal_keyboard){session}; /* the last session took its keys with it */
    portal->buttons = 0;
    for (int down = 1; down >= 0 && session->grant.devices & REMOTE_KEYBOARD; down--)
        REMOTE_NOTIFY(session, "NotifyKeyboardKeycode", "iu", KEY_LEFTSHIFT, down);
    if (session->grant.devices & REMOTE_POINTER)
        REMOTE_NOTIFY(session, "NotifyPointerMotion", "dd", 0.0, 0.0);
    remote_session_await_replies(session, NULL, &err);
    if (compositor_connect(&client->compositor, client->options->display->name, &err) == 0 &&
        wayland_sync(client, &err) == 0)
        user_layout_follow(&portal->keyboard.layout, &client->compositor);
    else
        disconnect(portal);
    portal->desktop = compositor_desktop(&client->compositor);
    portal->devices_serial = session->grant.serial;
    portal->devices_us = clock_now_us();
}

static int follow_grant(struct portal_seat *portal, struct error *err)
{
    struct grant *grant = &portal->session.grant;
    unsigned changes_before = grant->clipboard_changes;
    int status = remote_grant(portal->session.portal, grant, err);
    if (status == 0 && grant->serial != portal->devices_serial)
        create_devices(portal);
    else if (status == 0 && grant->clipboard_changes != changes_before)
        clipboard_note_change(portal->session.client.options->clipboard,
                              !grant->is_clipboard_filled);
    return status;
}

static int begin(struct seat *seat, struct error *err)
{
    struct portal_seat *portal = (struct portal_seat *)seat;
    portal->has_moved &= portal->buttons != 0;
    int status = follow_grant(portal, err);
    return status < 0
               ? status
               : wayland_pause(&portal->session.client, portal->devices_us + BINDING_US, err);
}

static int commit(struct seat *seat, struct error *err)
{
    struct portal_seat *portal = (struct portal_seat *)seat;
    int status = remote_session_sync(&portal->session, err);
    portal->keyboard.pressed_us = 0;
    return status < 0 ? status : xwayland_sync(&portal->session.client, err);
}

/* GNOME takes a position in the stream's pixels, and others in logical units. The portal refuses
 * one beyond the logical size that it has granted, so the rest of the way is a relative move. */
static int move(struct seat *seat, int x, int y, struct error *err)
{
    struct portal_seat *portal = (struct portal_seat *)seat;
    struct remote_session *session = &portal->session;
    const struct grant *grant = &session->grant;
    int status = remote_session_pace(session, REMOTE_POINTER, REMOTE_SINGLE, err);
    if (status < 0 || !grant->monitor_count)
        return status;
    struct point within;
    int index = monitors_locate(grant->monitors, grant->monitor_count, x, y, &within.x, &within.y);
    struct rect logical = grant->monitors[index].logical, granted = grant->granted[index];
    double scale = portal->desktop == DESKTOP_GNOME ? monitor_scale(&grant->monitors[index]) : 1;
    struct point wanted = {within.x * scale, within.y * scale}, from = portal->pointer;
    portal->pointer = (struct point){logical.x + within.x, logical.y + within.y};
    if (rect_is_empty(granted) || (wanted.x < granted.width && wanted.y < granted.height)) {
        REMOTE_NOTIFY(session, "NotifyPointerMotionAbsolute", "udd", grant->nodes[index], wanted.x,
                      wanted.y);
    } else {
        /* A detour must not become a part of a drag. */
        if (!portal->has_moved || !portal->buttons) {
            struct point nearest = {fmin(wanted.x, granted.width - 1),
                                    fmin(wanted.y, granted.height - 1)};
            REMOTE_NOTIFY(session, "NotifyPointerMotionAbsolute", "udd", grant->nodes[index],
                          nearest.x, nearest.y);
            from = (struct point){logical.x + nearest.x / scale, logical.y + nearest.y / scale};
        }
        REMOTE_NOTIFY(session, "NotifyPointerMotion", "dd", portal->pointer.x - from.x,
                      portal->pointer.y - from.y);
    }
    portal->has_moved = true;
    return 0;
}

static int button(struct seat *seat, enum button which, bool down, struct error *err)
{
    struct portal_seat *portal = (struct portal_seat *)seat;
    int status =
        down ? remote_session_pace(&portal->session, REMOTE_POINTER, REMOTE_SINGLE, err) : 0;
    if (status < 0 || (!down && !(portal->buttons & 1U << which)))
        return status;
    portal->buttons = down ? portal->buttons | 1U << which : portal->buttons & ~(1U << which);
    REMOTE_NOTIFY(&portal->session, "NotifyPointerButton", "iu", button_code(which), down);
    return 0;
}

static int turn_wheel(struct portal_seat *portal, uint32_t axis, int notches, struct error *err)
{
    struct remote_session *session = &portal->session;
    int step = notches < 0 ? -1 : 1;
    bool nudges = notches && xwayland_has_pointer(&session->client);
    for (int way = -1; way <= 1 && nudges; way += 2) {
        double nudge = way * step * WHEEL_NUDGE;
        REMOTE_NOTIFY(session, "NotifyPointerAxis", "dd", axis == HORIZONTAL ? nudge : 0,
                      axis == VERTICAL ? nudge : 0);
    }
    for (int i = 0; i < abs(notches); i++) {
        int status = remote_session_await_replies(session, NULL, err);
        if (status < 0 || (status = wayland_pace_notch(&session->client, (size_t)i, err)) < 0)
            return status;
        REMOTE_NOTIFY(session, "NotifyPointerAxisDiscrete", "ui", axis,
                      portal->desktop == DESKTOP_KDE ? step * KDE_STEPS_A_NOTCH : step);
    }
    return 0;
}

static int scroll(struct seat *seat, int dx, int dy, struct error *err)
{
    struct portal_seat *portal = (struct portal_seat *)seat;
    int status = remote_session_pace(&portal->session, REMOTE_POINTER, REMOTE_SINGLE, err);
    if (status == 0)
        status = turn_wheel(portal, VERTICAL, dy, err);
    return status < 0 ? status : turn_wheel(portal, HORIZONTAL, dx, err);
}

static int idle(struct seat *seat, int64_t until_us, struct error *err)
{
    struct portal_seat *portal = (struct portal_seat *)seat;
    struct remote_session *session = &portal->session;
    int reply_fd = remote_wake_fd(session->portal);
    eventfd_read(reply_fd, &(eventfd_t){0});
    follow_grant(portal, err);
    remote_session_serve_clipboard(session);
    if (wayland_poll(&session->client, until_us, session->client.options->wake_fd, reply_fd, err) ==
        FAULT_OFFLINE)
        disconnect(portal);
    return 0; /* input goes by the portal, which reports its own loss */
}

static void close_seat(struct seat *seat)
{
    struct portal_seat *portal = (struct portal_seat *)seat;
    disconnect(portal);
    wayland_client_free(&portal->session.client);
    bytes_free(&portal->session.offered.data);
    free(portal);
}

int portal_seat_open(struct seat **out, const struct seat_options *options, struct error *err)
{
    static const struct seat_ops ops = {begin,
                                        commit,
                                        move,
                                        button,
                                        scroll,
                                        portal_keyboard_press,
                                        portal_keyboard_release,
                                        portal_keyboard_type,
                                        portal_read_selection,
                                        portal_write_selection,
                                        idle,
                                        close_seat,
                                        xwayland_await_drop,
                                        wayland_await_programs,
                                        xwayland_pointed_process};
    struct portal_seat *portal = calloc(1, sizeof *portal);
    if (!portal)
        return error_no_memory(err);
    portal->session.client.seat.ops = &ops;
    portal->session.portal = options->display->portal;
    portal->session.client.options = options;
    portal->session.client.patience_us = PORTAL_TIMEOUT_US;
    portal->keyboard.session = &portal->session;
    *out = &portal->session.client.seat;
    return 0;
}
