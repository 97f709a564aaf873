#include "capture/x11/target.h"

#include <stdlib.h>
#include <xcb/composite.h>
#include <xcb/shape.h>

#include "capture/area.h"
#include "capture/x11/scrub.h"
#include "capture/x11/window_list.h"

struct window_facts {
    struct rect place; /* inside its border */
    int border;
    bool viewable;
    xcb_visualid_t visual;
    xcb_colormap_t colormap;
};

/* Narrows the target to its crop. `watched` is where its whole area lies for Damage. */
static int settle_area(struct target *target, struct rect watched, struct error *err)
{
    struct rect part = {0, 0, watched.width, watched.height};
    int status = area_crop(&part, target->wanted.crop, err);
    if (status == 0)
        status = pixels_check_size(part.width, part.height, err);
    if (status < 0)
        return status;
    target->area = rect_moved(part, target->area.x, target->area.y);
    target->place = rect_moved(part, target->place.x, target->place.y);
    return changes_reset(&target->changes, rect_moved(part, watched.x, watched.y), err);
}

static int aim_at_root(struct target *target, struct link *link, const struct screen *screen,
                       struct rect area, struct error *err)
{
    if (!screen->has_pixels)
        return error_set(err, FAULT_UNSUPPORTED,
                         "this is a Wayland session, whose XWayland has no picture of the screen: "
                         "use --source wayland, or share one X window with --window");
    target->drawable = link->screen->root;
    target->area = target->place = area;
    changes_watch(&target->changes, link, target->drawable);
    int status = visual_find(&target->visual, link, link->screen->root_visual, XCB_NONE, err);
    return status < 0 ? status : settle_area(target, area, err);
}

static int aim_at_screen(struct target *target, struct link *link, const struct screen *screen,
                         struct error *err)
{
    if (!target->wanted.monitor)
        return aim_at_root(target, link, screen, screen->bounds, err);
    /* Once found it goes by its name, since its index may pass to a monitor that is not shared. */
    const char *name = target->monitor.name[0] ? target->monitor.name : target->wanted.monitor;
    const struct monitor *found = area_find_monitor(screen->monitors, screen->monitor_count, name);
    if (!found)
        return error_set(err, FAULT_NO_MONITOR, "there is no monitor \"%s\"", name);
    if (!screen->lacks_monitors)
        target->monitor = *found;
    return aim_at_root(target, link, screen, found->place, err);
}

/* A window moves, hides and closes with each of its ancestors, and only they tell of it. */
static bool watch_ancestry(struct target *target, struct link *link, bool alone)
{
    uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_VISIBILITY_CHANGE |
                      XCB_EVENT_MASK_COLOR_MAP_CHANGE |
                      (alone ? XCB_EVENT_MASK_ENTER_WINDOW | XCB_EVENT_MASK_LEAVE_WINDOW : 0);
    if (link->has.shape)
        xcb_shape_select_input(link->xcb, target->wanted.window, true);
    for (xcb_window_t window = target->wanted.window; window != link->screen->root;) {
        xcb_change_window_attributes(link->xcb, window, XCB_CW_EVENT_MASK, &events);
        xcb_query_tree_reply_t *tree = link_reply(link, xcb_query_tree(link->xcb, window).sequence);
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

static bool inspect(struct link *link, xcb_window_t window, struct window_facts *out)
{
    unsigned asked[] = {
        xcb_get_window_attributes(link->xcb, window).sequence,
        xcb_get_geometry(link->xcb, window).sequence,
        xcb_translate_coordinates(link->xcb, window, link->screen->root, 0, 0).sequence,
    };
    xcb_get_window_attributes_reply_t *attributes = link_reply(link, asked[0]);
    xcb_get_geometry_reply_t *geometry = link_reply(link, asked[1]);
    xcb_translate_coordinates_reply_t *corner = link_reply(link, asked[2]);
    bool found = attributes && geometry && corner && corner->same_screen &&
                 attributes->_class == XCB_WINDOW_CLASS_INPUT_OUTPUT;
    if (found)
        *out = (struct window_facts){
            .place = {corner->dst_x, corner->dst_y, geometry->width, geometry->height},
            .border = geometry->border_width,
            .viewable = attributes->map_state == XCB_MAP_STATE_VIEWABLE,
            .visual = attributes->visual,
            .colormap = attributes->colormap};
    free(attributes);
    free(geometry);
    free(corner);
    return found;
}

/* The server gives a window a new pixmap whenever it is resized or shown. */
static bool name_pixmap(struct target *target, struct link *link)
{
    xcb_window_t window = target->wanted.window;
    if (target->pixmap) {
        xcb_free_pixmap(link->xcb, target->pixmap);
    } else {
        target->pixmap = xcb_generate_id(link->xcb);
        target->refilled = true;
        xcb_composite_redirect_window(link->xcb, window, XCB_COMPOSITE_REDIRECT_AUTOMATIC);
    }
    return link_check(link,
                      xcb_composite_name_window_pixmap_checked(link->xcb, window, target->pixmap));
}

static bool has_pointer(const struct target *target, struct link *link)
{
    xcb_query_pointer_reply_t *reply =
        link_reply(link, xcb_query_pointer(link->xcb, target->parent).sequence);
    bool inside = reply && reply->child == target->wanted.window;
    free(reply);
    return inside;
}

static int gone(const struct target *target, struct error *err)
{
    return target->existed
               ? error_set(err, FAULT_NO_WINDOW, "window 0x%x has closed", target->wanted.window)
               : error_set(err, FAULT_NO_WINDOW, "there is no window 0x%x", target->wanted.window);
}

static int hidden(const struct target *target, struct error *err)
{
    return error_set(err, FAULT_HIDDEN, "window 0x%x is hidden", target->wanted.window);
}

static int aim_at_pixmap(struct target *target, struct link *link, const struct window_facts *facts,
                         struct error *err)
{
    struct rect inside = {0, 0, facts->place.width, facts->place.height};
    /* Ahead of the redirection, which makes the server set aside memory for all of it. */
    int status = pixels_check_size(inside.width, inside.height, err);
    if (status < 0)
        return status;
    changes_watch(&target->changes, link, target->wanted.window);
    if (!name_pixmap(target, link))
        return hidden(target, err);
    target->drawable = target->pixmap;
    target->area = rect_moved(inside, facts->border, facts->border);
    target->refilled |= !rect_equal(target->area, target->inside);
    target->inside = target->area;
    target->place = facts->place;
    status = visual_find(&target->visual, link, facts->visual, facts->colormap, err);
    return status < 0 ? status : settle_area(target, inside, err);
}

static int aim_at_window(struct target *target, struct link *link, const struct screen *screen,
                         bool alone, struct error *err)
{
    struct window_facts facts;
    bool rooted = watch_ancestry(target, link, alone);
    if (!inspect(link, target->wanted.window, &facts)) {
        target->closed = link_is_up(link);
        return gone(target, err);
    }
    if (alone && !target->existed)
        target->pointer_taken = !has_pointer(target, link);
    target->existed = true;
    if (!rooted || !facts.viewable)
        return hidden(target, err);
    /* Without the other two, its pixmap could not be rid of other windows' pixels. */
    bool redirects = link->has.composite && link->has.damage && link->has.xfixes;
    if (redirects && !alone && !target->echo)
        target->echo = changes_new_damage(link, target->wanted.window);
    if (redirects)
        return aim_at_pixmap(target, link, &facts, err);
    if (alone)
        return error_set(err, FAULT_UNSUPPORTED,
                         "--window needs the Composite extension, with Damage and XFixes, and the "
                         "X server lacks one");
    struct rect visible = rect_intersect(facts.place, screen->bounds);
    return rect_is_empty(visible) ? hidden(target, err)
                                  : aim_at_root(target, link, screen, visible, err);
}

void target_update(struct target *target, struct link *link, const struct screen *screen,
                   bool alone)
{
    if (!target->stale || target->closed)
        return;
    xcb_window_t window = target->wanted.window;
    if (screen->forbidden)
        target->problem = error_set(&target->why, FAULT_REFUSED,
                                    "the X server shows no pixels to an untrusted client: use ssh "
                                    "-Y instead of ssh -X, or a trusted cookie in XAUTHORITY");
    else if (window == SOURCE_ROOT || window == link->screen->root)
        target->problem = aim_at_screen(target, link, screen, &target->why);
    else
        target->problem = aim_at_window(target, link, screen, alone, &target->why);
    target->untold = target->problem;
    target->popups.stale = true;
    target->stale = !link_is_up(link);
}

static struct scrubbed scrubbed_of(const struct target *target, const struct link *link)
{
    bool shares_colours = target->visual.colormap == link->screen->default_colormap;
    return (struct scrubbed){target->wanted.window, target->pixmap, target->inside,
                             shares_colours ? link->screen->black_pixel : 0};
}

struct rect target_scrub(struct target *target, struct link *link, bool alone, bool is_new)
{
    struct scrubbed what = scrubbed_of(target, link);
    struct rect owed = {0},
                exposed = is_new && target->uncovered ? scrub_covered_area(link, &what) : owed;
    scrub_outside_shape(link, &what);
    if (target->refilled)
        target->problem = scrub_bare_windows(link, &what, !alone, exposed, &owed, &target->why);
    if (target->problem)
        target->stale = target->untold = true;
    else if (link_is_up(link))
        target->refilled = target->reshaped = false;
    return owed;
}

bool target_is_covered(const struct target *target, struct link *link)
{
    struct scrubbed what = scrubbed_of(target, link);
    return target->pixmap ? !rect_is_empty(scrub_covered_area(link, &what))
                          : window_is_covered(link, target->wanted.window, target->place);
}

void target_close(struct target *target)
{
    if (target->closed)
        return;
    target->closed = target->untold = true;
    target->problem = gone(target, &target->why);
}

void target_detach(struct target *target, struct link *link)
{
    changes_unwatch(&target->changes, link);
    popups_clear(&target->popups, link);
    if (target->echo)
        xcb_damage_destroy(link->xcb, target->echo);
    target->echo = XCB_NONE;
    if (!target->pixmap)
        return;
    xcb_free_pixmap(link->xcb, target->pixmap);
    xcb_composite_unredirect_window(link->xcb, target->wanted.window,
                                    XCB_COMPOSITE_REDIRECT_AUTOMATIC);
    target->pixmap = XCB_NONE;
    target->repaint.due_us = 0;
}

void target_free(struct target *target)
{
    changes_free(&target->changes);
    tile_set_free(&target->repaint.unpainted);
}
