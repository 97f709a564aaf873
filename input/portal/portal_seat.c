/* Drives GNOME or KDE through the portal's RemoteDesktop. */
#include <stdlib.h>

#include "base/doorbell.h"
#include "input/keysyms.h"
#include "input/portal/desk_layout.h"
#include "input/portal/session.h"

/* A compositor makes its devices on first use, and its clients must then ask for them. */
#define BINDING_US (250 * US_PER_MS)
#define VERTICAL 0
#define HORIZONTAL 1

struct portal_seat {
    struct seat seat;
    struct remote_session session;
    struct desk_layout layout;
    uint64_t warmed_serial;
    int64_t warmed_us;
    int shortcut_keys; /* that are down */
    int fault;         /* for the next commit to report */
    struct error why;
};

#define NOTIFY(own, method, types, ...)                                                            \
    remote_call((own)->session.portal, REMOTE_DESKTOP, method, "a{sv}" types, 0, __VA_ARGS__)

static void hang_up(struct portal_seat *own)
{
    desk_layout_free(&own->layout);
    compositor_disconnect(&own->session.line.compositor);
}

static void warm_up(struct portal_seat *own)
{
    struct remote_session *session = &own->session;
    struct line *line = &session->line;
    struct error err;
    hang_up(own);
    for (int down = 1; down >= 0 && session->grant.devices & REMOTE_KEYBOARD; down--)
        NOTIFY(own, "NotifyKeyboardKeysym", "iu", XKB_KEY_Shift_L, down);
    if (session->grant.devices & REMOTE_POINTER)
        NOTIFY(own, "NotifyPointerMotion", "dd", 0.0, 0.0);
    remote_session_settle(session, NULL, &err);
    if (compositor_connect(&line->compositor, &err) == 0 && line_sync(line, &err) == 0)
        desk_layout_follow(&own->layout, &line->compositor);
    else
        hang_up(own);
    own->warmed_serial = session->grant.serial;
    own->warmed_us = clock_now_us();
}

static int follow_grant(struct portal_seat *own, struct error *err)
{
    int status = remote_grant(own->session.portal, &own->session.grant, err);
    if (status == 0 && own->session.grant.serial != own->warmed_serial)
        warm_up(own);
    return status;
}

static int begin(struct seat *seat, struct error *err)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    own->fault = 0;
    int status = follow_grant(own, err);
    return status < 0 ? status : line_pause(&own->session.line, own->warmed_us + BINDING_US, err);
}

static int commit(struct seat *seat, struct error *err)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    int status = remote_session_settle(&own->session, NULL, err);
    if (own->fault)
        *err = own->why;
    return own->fault ? own->fault : status;
}

/* Comes before each press. */
static int make_way(struct portal_seat *own, uint32_t device, struct error *err)
{
    struct remote_session *session = &own->session;
    if (own->fault) {
        *err = own->why;
        return own->fault;
    }
    if (!(session->grant.devices & device))
        return error_set(err, -ENOTSUP, "the desktop portal lacks %s, or did not grant the %s",
                         REMOTE_DESKTOP, device == REMOTE_KEYBOARD ? "keyboard" : "mouse");
    int status = line_pace(&session->line, err);
    return status == 0 && session->line.events == 0 ? remote_session_settle(session, NULL, err)
                                                    : status;
}

static bool has_pointer(struct portal_seat *own)
{
    return (own->fault = make_way(own, REMOTE_POINTER, &own->why)) == 0;
}

static void move(struct seat *seat, int x, int y)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    const struct grant *grant = &own->session.grant;
    if (!has_pointer(own) || !grant->pane_count)
        return;
    double across, down;
    int pane = panes_locate(grant->panes, grant->pane_count, x, y, &across, &down);
    NOTIFY(own, "NotifyPointerMotionAbsolute", "udd", grant->nodes[pane], across, down);
}

static void button(struct seat *seat, enum button which, bool down)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    if (down ? has_pointer(own) : own->session.grant.devices & REMOTE_POINTER)
        NOTIFY(own, "NotifyPointerButton", "iu", button_code(which), down);
}

static void scroll(struct seat *seat, int dx, int dy)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    for (int i = 0; i < abs(dy) && has_pointer(own); i++)
        NOTIFY(own, "NotifyPointerAxisDiscrete", "ui", VERTICAL, dy < 0 ? -1 : 1);
    for (int i = 0; i < abs(dx) && has_pointer(own); i++)
        NOTIFY(own, "NotifyPointerAxisDiscrete", "ui", HORIZONTAL, dx < 0 ? -1 : 1);
}

static int refuse(uint32_t keysym, struct error *err)
{
    char name[64];
    keysym_name(keysym, name, sizeof name);
    return error_set(
        err, -ENOTSUP,
        "the desktop's keyboard layout, or one of several, has no key for %s, and the portal "
        "types no others: put the text on the clipboard and paste it",
        name);
}

/* A shortcut's key may go by its place, as Ctrl+C does under a Cyrillic layout. */
static bool send_key(struct portal_seat *own, uint32_t keysym, bool by_place_too, bool down)
{
    uint32_t spelt = desk_layout_spell(&own->layout, keysym);
    int code = !spelt && by_place_too ? desk_layout_key(&own->layout, keysym) : 0;
    if (spelt)
        NOTIFY(own, "NotifyKeyboardKeysym", "iu", spelt, down);
    else if (code)
        NOTIFY(own, "NotifyKeyboardKeycode", "iu", code, down);
    return spelt || code;
}

static int press(struct seat *seat, uint32_t keysym, enum key_meaning meaning, struct error *err)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    (void)meaning;
    int status = make_way(own, REMOTE_KEYBOARD, err);
    if (status < 0)
        return status;
    own->shortcut_keys += keysym_makes_shortcut(keysym);
    return send_key(own, keysym, own->shortcut_keys > 0, true) ? 0 : refuse(keysym, err);
}

static void release(struct seat *seat, uint32_t keysym)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    own->shortcut_keys -= own->shortcut_keys > 0 && keysym_makes_shortcut(keysym);
    if (own->session.grant.devices & REMOTE_KEYBOARD)
        send_key(own, keysym, true, false);
}

static int type(struct seat *seat, const uint32_t *keysyms, size_t count, struct error *err)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    for (size_t i = 0; i < count; i++) {
        if (!desk_layout_spell(&own->layout, keysyms[i]))
            return refuse(keysyms[i], err);
    }
    int status = 0;
    for (size_t i = 0; i < count && (status = make_way(own, REMOTE_KEYBOARD, err)) == 0; i++) {
        send_key(own, keysyms[i], false, true);
        send_key(own, keysyms[i], false, false);
    }
    return status;
}

static int read_selection(struct seat *seat, enum selection selection, struct bytes *out,
                          struct error *err)
{
    return remote_session_read(&((struct portal_seat *)seat)->session, selection, out, err);
}

static int write_selection(struct seat *seat, enum selection selection, const struct bytes *text,
                           struct error *err)
{
    return remote_session_write(&((struct portal_seat *)seat)->session, selection, text, err);
}

static void idle(struct seat *seat, int64_t until_us)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    struct remote_session *session = &own->session;
    struct error err;
    int doorbell = remote_doorbell(session->portal);
    doorbell_clear(doorbell);
    follow_grant(own, &err);
    remote_session_deliver(session);
    if (line_serve_either(&session->line, until_us, session->line.options->wake_fd, doorbell,
                          &err) == -ENOTCONN)
        hang_up(own);
}

static void close_seat(struct seat *seat)
{
    struct portal_seat *own = (struct portal_seat *)seat;
    hang_up(own);
    deliveries_free(&own->session.line.deliveries);
    bytes_free(&own->session.offered);
    free(own);
}

int portal_seat_open(struct seat **out, const struct seat_options *options, struct error *err)
{
    static const struct seat_ops ops = {begin,          commit,          move,    button,
                                        scroll,         press,           release, type,
                                        read_selection, write_selection, idle,    close_seat};
    struct portal_seat *own = calloc(1, sizeof *own);
    if (!own)
        return error_no_memory(err);
    own->seat.ops = &ops;
    own->session.portal = options->portal;
    own->session.line.options = options;
    *out = &own->seat;
    return 0;
}
