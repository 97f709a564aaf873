#include "capture/x11/target.h"

#include <stdlib.h>
#include <xcb/composite.h>
#include <xcb/shape.h>

#include "capture/monitors.h"
#include "capture/x11/window_pixmap.h"
#include "capture/x11/windows.h"

/* Narrows the target to its crop. `watched` is where its whole area lies for Damage. */
static int apply_crop(struct capture_target *target, struct rect watched, struct error *err)
{
    struct rect part = {0, 0, watched.width, watched.height};
    int status = confinement_crop(&part, target->wanted.crop, err);
    if (status == 0)
        status = pixels_check_size(part.width, part.height, err);
    if (status < 0)
        return status;
    target->area = rect_moved(part, target->area.x, target->area.y);
    target->place = rect_moved(part, target->place.x, target->place.y);
    return changes_reset(&target->changes, rect_moved(part, watched.x, watched.y), err);
}

static int point_at_root(struct capture_target *target, struct x11_connection *conn,
                         const struct x11_screen *screen, struct rect area, struct error *err)
{
    if (!screen->has_pixels)
        return error_set(err, FAULT_UNSUPPORTED,
                         "this is a Wayland session, whose XWayland has no picture of the screen: "
                         "use --source wayland, or share one X window with --window");
    target->drawable = conn->screen->root;
    target->area = target->place = area;
    changes_watch(&target->changes, conn, target->drawable);
    int status = visual_find(&target->visual, conn, conn->screen->root_visual, XCB_NONE, err);
    return status < 0 ? status : apply_crop(target, area, err);
}

static int point_at_screen(struct capture_target *target, struct x11_connection *conn,
                           const struct x11_screen *screen, struct error *err)
{
    if (!target->wanted.monitor)
        return point_at_root(target, conn, screen, screen->bounds, err);
    /* Once found it goes by its name, since its index may pass to a monitor that is not shared. */
    const char *name = target->monitor.name[0] ? target->monitor.name : target->wanted.monitor;
    const struct monitor *found = monitors_find(screen->monitors, screen->monitor_count, name);
    if (!found)
        return error_set(err, FAULT_NO_MONITOR, "there is no monitor \"%s\"", name);
    if (!screen->lacks_monitors)
        target->monitor = *found;
    return point_at_root(target, conn, screen, found->place, err);
}

/* A window moves, hides and closes with each of its ancestors, and only they tell of it. */
static bool watch_ancestry(struct capture_target *target, struct x11_connection *conn, bool alone)
{
    uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_VISIBILITY_CHANGE |
                      XCB_EVENT_MASK_COLOR_MAP_CHANGE |
                      (alone ? XCB_EVENT_MASK_ENTER_WINDOW | XCB_EVENT_MASK_LEAVE_WINDOW : 0);
    if (conn->has.shape)
        xcb_shape_select_input(conn->xcb, target->wanted.window, true);
    for (xcb_window_t window = target->wanted.window; window != conn->screen->root;) {
        xcb_change_window_attributes(conn->xcb, window, XCB_CW_EVENT_MASK, &events);
        xcb_query_tree_reply_t *tree = x11_reply(conn, xcb_query_tree(conn->xcb, window).sequence);
        xcb_window_t parent = tree ? tree->parent : XCB_NONE;
        free(tree);
        if (window == target->wanted.window)
            target->parent = parent;
        window = parent;
        if (window == XCB_NONE) /* gone, or on another screen */
            return false;
    }
    return true;
}

/* The server gives a window a new pixmap whenever it is resized or shown. */
static bool name_pixmap(struct capture_target *target, struct x11_connection *conn)
{
    xcb_window_t window = target->wanted.window;
    if (target->pixmap) {
        xcb_free_pixmap(conn->xcb, target->pixmap);
    } else {
        target->pixmap = xcb_generate_id(conn->xcb);
        target->refilled = true;
        xcb_composite_redirect_window(conn->xcb, window, XCB_COMPOSITE_REDIRECT_AUTOMATIC);
    }
    return x11_check(conn,
                     xcb_composite_name_window_pixmap_checked(conn->xcb, window, target->pixmap));
}

static bool has_pointer(const struct capture_target *target, struct x11_connection *conn)
{
    xcb_query_pointer_reply_t *reply =
        x11_reply(conn, xcb_query_pointer(conn->xcb, target->parent).sequence);
    bool inside = reply && reply->child == target->wanted.window;
    free(reply);
    return inside;
}

static int gone(const struct capture_target *target, struct error *err)
{
    return target->existed
               ? error_set(err, FAULT_NO_WINDOW, "window 0x%x has closed", target->wanted.window)
               : error_set(err, FAULT_NO_WINDOW, "there is no window 0x%x", target->wanted.window);
}

static int hidden(const struct capture_target *target, struct error *err)
{
    return error_set(err, FAULT_HIDDEN, "window 0x%x is hidden", target->wanted.window);
}

static int point_at_pixmap(struct capture_target *target, struct x11_connection *conn,
                           const struct window_state *state, struct error *err)
{
    struct rect inside = {0, 0, state->place.width, state->place.height};
    /* Ahead of the redirection, which makes the server set aside memory for all of it. */
    int status = pixels_check_size(inside.width, inside.height, err);
    if (status < 0)
        return status;
    changes_watch(&target->changes, conn, target->wanted.window);
    if (!name_pixmap(target, conn))
        return hidden(target, err);
    target->drawable = target->pixmap;
    target->area = rect_moved(inside, state->border, state->border);
    target->refilled |= !rect_equal(target->area, target->inside);
    target->inside = target->area;
    target->place = state->place;
    status = visual_find(&target->visual, conn, state->visual, state->colormap, err);
    return status < 0 ? status : apply_crop(target, inside, err);
}

/* Without the other two, its pixmap could not be rid of other windows' pixels. */
static bool can_redirect(const struct x11_connection *conn)
{
    return conn->has.composite && conn->has.damage && conn->has.xfixes;
}

static int point_at_window(struct capture_target *target, struct x11_connection *conn,
                           const struct x11_screen *screen, bool alone, struct error *err)
{
    struct window_state state;
    bool rooted = watch_ancestry(target, conn, alone);
    if (!window_query(conn, target->wanted.window, &state)) {
        target->closed = x11_is_up(conn);
        return gone(target, err);
    }
    if (alone && !target->existed)
        target->pointer_taken = !has_pointer(target, conn);
    target->existed = true;
    if (!rooted || !state.viewable)
        return hidden(target, err);
    bool redirects = can_redirect(conn);
    if (redirects && !alone && !target->screen_damage)
        target->screen_damage = changes_new_damage(conn, target->wanted.window);
    if (redirects)
        return point_at_pixmap(target, conn, &state, err);
    if (alone)
        return error_set(err, FAULT_UNSUPPORTED,
                         "--window needs the Composite extension, with Damage and XFixes, and the "
                         "X server lacks one");
    struct rect visible = rect_intersect(state.place, screen->bounds);
    return rect_is_empty(visible) ? hidden(target, err)
                                  : point_at_root(target, conn, screen, visible, err);
}

void target_update(struct capture_target *target, struct x11_connection *conn,
                   const struct x11_screen *screen, bool alone)
{
    if (!target->stale || target->closed)
        return;
    xcb_window_t window = target->wanted.window;
    if (screen->forbidden)
        target->problem = error_set(&target->why, FAULT_REFUSED,
                                    "the X server shows no pixels to an untrusted client: use ssh "
                                    "-Y instead of ssh -X, or a trusted cookie in XAUTHORITY");
    else if (window == SOURCE_ROOT || window == conn->screen->root)
        target->problem = point_at_screen(target, conn, screen, &target->why);
    else
        target->problem = point_at_window(target, conn, screen, alone, &target->why);
    target->unreported = target->problem;
    target->popups.stale = true;
    target->stale = !x11_is_up(conn);
}

int target_locate(const struct capture_target *target, struct x11_connection *conn,
                  const struct x11_screen *screen, struct rect *place, struct error *err)
{
    struct window_state state;
    if (target->closed || !window_query(conn, target->wanted.window, &state))
        return gone(target, err);
    *place = can_redirect(conn) ? state.place : rect_intersect(state.place, screen->bounds);
    return state.viewable && !rect_is_empty(*place) ? 0 : hidden(target, err);
}

static struct window_pixmap pixmap_of(const struct capture_target *target,
                                      const struct x11_connection *conn)
{
    bool shares_colours = target->visual.colormap == conn->screen->default_colormap;
    return (struct window_pixmap){target->wanted.window, target->pixmap, target->inside,
                                  shares_colours ? conn->screen->black_pixel : 0};
}

struct rect target_clear_pixmap(struct capture_target *target, struct x11_connection *conn,
                                bool alone, bool is_new)
{
    struct window_pixmap what = pixmap_of(target, conn);
    struct rect to_paint = {0},
                exposed = is_new && target->uncovered ? pixmap_covered_area(conn, &what) : to_paint;
    pixmap_clear_outside_shape(conn, &what);
    if (target->refilled)
        target->problem =
            pixmap_clear_bare_windows(conn, &what, !alone, exposed, &to_paint, &target->why);
    if (target->problem)
        target->stale = target->unreported = true;
    else if (x11_is_up(conn))
        target->refilled = target->reshaped = false;
    return to_paint;
}

bool target_is_covered(const struct capture_target *target, struct x11_connection *conn)
{
    struct window_pixmap what = pixmap_of(target, conn);
    return target->pixmap ? !rect_is_empty(pixmap_covered_area(conn, &what))
                          : window_is_covered(conn, target->wanted.window, target->place);
}

void target_close(struct capture_target *target)
{
    if (target->closed)
        return;
    target->closed = target->unreported = true;
    target->problem = gone(target, &target->why);
}

void target_detach(struct capture_target *target, struct x11_connection *conn)
{
    changes_unwatch(&target->changes, conn);
    popups_clear(&target->popups, conn);
    if (target->screen_damage)
        xcb_damage_destroy(conn->xcb, target->screen_damage);
    target->screen_damage = XCB_NONE;
    if (!target->pixmap)
        return;
    xcb_free_pixmap(conn->xcb, target->pixmap);
    xcb_composite_unredirect_window(conn->xcb, target->wanted.window,
                                    XCB_COMPOSITE_REDIRECT_AUTOMATIC);
    target->pixmap = XCB_NONE;
    target->repaint.due_us = 0;
}

void target_free(struct capture_target *target)
{
    changes_free(&target->changes);
    tile_set_free(&target->repaint.unpainted);
}
