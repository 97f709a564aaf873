/* What each event of the X server makes stale or damaged. */
#include <stdlib.h>
#include <xcb/randr.h>
#include <xcb/screensaver.h>
#include <xcb/shape.h>
#include <xcb/xfixes.h>

#include "capture/x11/capture.h"

static bool resizes(const struct capture_target *target, const xcb_configure_notify_event_t *event)
{
    struct rect inside = {event->border_width, event->border_width, event->width, event->height};
    return event->window == target->wanted.window && !rect_equal(inside, target->inside);
}

static void take_window_event(struct capture_target *target, const xcb_generic_event_t *event)
{
    xcb_window_t window = target->wanted.window;
    const xcb_enter_notify_event_t *crossing = (const xcb_enter_notify_event_t *)event;
    switch (event->response_type) {
    case XCB_DESTROY_NOTIFY:
        if (((const xcb_destroy_notify_event_t *)event)->window == window)
            target_close(target);
        break;
    case XCB_VISIBILITY_NOTIFY: /* nothing covers a pixmap, so this tells of a new one */
        if (((const xcb_visibility_notify_event_t *)event)->window == window)
            target->uncovered = target->refilled = true;
        break;
    case XCB_ENTER_NOTIFY:
    case XCB_LEAVE_NOTIFY:
        if (crossing->event == window)
            target->pointer_taken = event->response_type == XCB_LEAVE_NOTIFY &&
                                    crossing->detail != XCB_NOTIFY_DETAIL_INFERIOR;
        break;
    case XCB_COLORMAP_NOTIFY:
        target->stale |= ((const xcb_colormap_notify_event_t *)event)->_new;
        break;
    case XCB_CONFIGURE_NOTIFY:
        target->refilled |= resizes(target, (const xcb_configure_notify_event_t *)event);
        target->stale = true;
        break;
    case XCB_GRAVITY_NOTIFY:
    case XCB_MAP_NOTIFY:
    case XCB_REPARENT_NOTIFY:
    case XCB_UNMAP_NOTIFY:
        target->stale = true;
        break;
    default:
        break;
    }
}

static void take_shape_event(struct capture_target *target, const xcb_shape_notify_event_t *event)
{
    if (event->affected_window == target->wanted.window &&
        event->shape_kind == XCB_SHAPE_SK_BOUNDING)
        target->stale = target->reshaped = true;
}

/* X copies a redirected window to the screen a little after it was drawn in. If it draws the
 * pointer first, the copy is made then and counts as no damage. So the window's own damage stands
 * in. */
static void take_damage(struct x11_capture *capture, struct capture_target *target,
                        const xcb_generic_event_t *event)
{
    const xcb_damage_notify_event_t *damage = (const xcb_damage_notify_event_t *)event;
    xcb_rectangle_t area = damage->area;
    const struct popup *popup = popups_find(&target->popups, damage->damage);
    if (popup) {
        struct rect drawn = {popup->place.x + area.x, popup->place.y + area.y, area.width,
                             area.height};
        tile_set_mark(&target->changes.marked,
                      rect_moved(drawn, -target->place.x, -target->place.y));
        tile_set_mark(&capture->main.changes.marked, drawn);
    } else if (damage->damage == target->changes.damage) {
        changes_note(&target->changes, area, event->full_sequence);
        repaint_note(&target->repaint, (struct rect){area.x, area.y, area.width, area.height});
    } else if (damage->damage == target->screen_damage) {
        area.x = (int16_t)(area.x + damage->geometry.x);
        area.y = (int16_t)(area.y + damage->geometry.y);
        changes_note(&capture->main.changes, area, event->full_sequence);
    }
}

static bool changes_screen(const struct x11_connection *conn, const xcb_generic_event_t *event)
{
    int randr_type = event->response_type - conn->has.first_randr_event;
    if (conn->has.randr &&
        (randr_type == XCB_RANDR_SCREEN_CHANGE_NOTIFY || randr_type == XCB_RANDR_NOTIFY))
        return true;
    return event->response_type == XCB_CONFIGURE_NOTIFY &&
           ((const xcb_configure_notify_event_t *)event)->window == conn->screen->root;
}

/* Whether the root tells of one of its children. */
static bool is_from_root(const struct x11_connection *conn, const xcb_generic_event_t *event)
{
    int type = event->response_type;
    bool is_structural = type >= XCB_CREATE_NOTIFY && type <= XCB_CIRCULATE_NOTIFY;
    return is_structural && ((const xcb_map_notify_event_t *)event)->event == conn->screen->root;
}

/* Errors arrive here too, from requests on windows that had closed, and need nothing done. */
static void take_event(struct x11_capture *capture, const xcb_generic_event_t *event)
{
    const struct x11_extensions *has = &capture->conn.has;
    int type = event->response_type;
    if (has->xfixes && type == has->first_xfixes_event + XCB_XFIXES_CURSOR_NOTIFY) {
        capture->pointer.stale = true;
        return;
    }
    capture->has_changes = true;
    if (is_from_root(&capture->conn, event) && type != XCB_CONFIGURE_NOTIFY)
        capture->windows_changed_us = clock_now_us();
    if (changes_screen(&capture->conn, event)) {
        capture_invalidate(capture);
        return;
    }
    /* As the saver ends the pointer is drawn, which hides the damage of redirected windows. */
    if (has->saver && type == has->first_saver_event + XCB_SCREENSAVER_NOTIFY) {
        capture->saver.due_us = 0;
        if (!capture->main.pixmap)
            tile_set_fill(&capture->main.changes.marked, true);
        return;
    }
    for (struct capture_target *target = &capture->main; target; target = target->next) {
        if (has->damage && type == has->first_damage_event + XCB_DAMAGE_NOTIFY)
            take_damage(capture, target, event);
        else if (has->shape && type == has->first_shape_event + XCB_SHAPE_NOTIFY)
            take_shape_event(target, (const xcb_shape_notify_event_t *)event);
        else if (is_from_root(&capture->conn, event))
            target->popups.stale |= type != XCB_CREATE_NOTIFY && type != XCB_DESTROY_NOTIFY;
        else if (target->wanted.window)
            take_window_event(target, event);
    }
}

void capture_take_events(struct x11_capture *capture)
{
    for (xcb_generic_event_t *event; (event = x11_next_event(&capture->conn)); free(event))
        take_event(capture, event);
}
