#include "capture/x11/window_pixmap.h"

#include <stdlib.h>
#include <unistd.h>
#include <xcb/composite.h>
#include <xcb/damage.h>
#include <xcb/shape.h>
#include <xcb/xfixes.h>

#include "base/bytes.h"
#include "base/clock.h"
#include "capture/x11/windows.h"

/* X repaints the borders of a newly redirected window only between its turns for clients, and that
 * damages all within them. This outlasts its longest turn. */
#define BORDERS_US (25 * US_PER_MS)

/* The window, or a descendant that is shown. */
struct subwindow {
    xcb_window_t window;
    struct window_state state;
    int x, y;         /* of its corner, from that of the pixmap's window */
    struct rect area; /* the part that may hold foreign pixels, from its own corner */
    unsigned cleared_asked, drawn_asked;
    bool bare; /* it has no background */
};

static xcb_rectangle_t x_rectangle(struct rect rect)
{
    return (xcb_rectangle_t){(int16_t)rect.x, (int16_t)rect.y, (uint16_t)rect.width,
                             (uint16_t)rect.height};
}

static xcb_xfixes_region_t whole_window(const struct window_pixmap *what, xcb_connection_t *xcb)
{
    xcb_xfixes_region_t region = xcb_generate_id(xcb);
    xcb_rectangle_t all = x_rectangle((struct rect){0, 0, what->inside.width, what->inside.height});
    xcb_xfixes_create_region(xcb, region, 1, &all);
    return region;
}

/* Takes `part`. */
static void subtract(xcb_connection_t *xcb, xcb_xfixes_region_t region, xcb_xfixes_region_t part)
{
    xcb_xfixes_subtract_region(xcb, region, part, region);
    xcb_xfixes_destroy_region(xcb, part);
}

/* The reply to a FetchRegion, as the rectangle around the region. */
static struct rect extents_of(struct x11_connection *conn, unsigned asked)
{
    xcb_xfixes_fetch_region_reply_t *reply = x11_reply(conn, asked);
    struct rect extents = {0};
    if (reply && xcb_xfixes_fetch_region_rectangles_length(reply) > 0)
        extents = (struct rect){reply->extents.x, reply->extents.y, reply->extents.width,
                                reply->extents.height};
    free(reply);
    return extents;
}

/* The region counts from `x, y` in the drawable. */
static void fill_region(xcb_connection_t *xcb, xcb_drawable_t drawable, xcb_xfixes_region_t region,
                        int x, int y, uint32_t pixel)
{
    xcb_gcontext_t gc = xcb_generate_id(xcb);
    xcb_create_gc(xcb, gc, drawable, XCB_GC_FOREGROUND, &pixel);
    xcb_xfixes_set_gc_clip_region(xcb, gc, region, (int16_t)x, (int16_t)y);
    xcb_poly_fill_rectangle(xcb, drawable, gc, 1, &(xcb_rectangle_t){0, 0, INT16_MAX, INT16_MAX});
    xcb_free_gc(xcb, gc);
}

void pixmap_clear_outside_shape(struct x11_connection *conn, const struct window_pixmap *what)
{
    xcb_connection_t *xcb = conn->xcb;
    if (!conn->has.shape)
        return;
    xcb_shape_query_extents_reply_t *extents =
        x11_reply(conn, xcb_shape_query_extents(xcb, what->window).sequence);
    bool shaped = extents && extents->bounding_shaped;
    free(extents);
    if (!shaped)
        return;
    xcb_xfixes_region_t outside = whole_window(what, xcb), shape = xcb_generate_id(xcb);
    x11_grab_server(conn); /* or a shape that grows meanwhile would lose its new pixels */
    xcb_xfixes_create_region_from_window(xcb, shape, what->window, XCB_SHAPE_SK_BOUNDING);
    subtract(xcb, outside, shape);
    fill_region(xcb, what->pixmap, outside, what->inside.x, what->inside.y, what->black);
    x11_ungrab_server(conn);
    xcb_xfixes_destroy_region(xcb, outside);
}

static int add_children(struct x11_connection *conn, struct subwindow parent,
                        struct bytes *subwindows, struct error *err)
{
    xcb_query_tree_reply_t *tree =
        x11_reply(conn, xcb_query_tree(conn->xcb, parent.window).sequence);
    int status = 0;
    for (int i = 0; tree && i < tree->children_len && status == 0; i++) {
        xcb_window_t window = xcb_query_tree_children(tree)[i];
        struct window_state state;
        if (!window_query(conn, window, &state) || !state.viewable)
            continue;
        struct rect area =
            rect_intersect((struct rect){0, 0, state.place.width, state.place.height},
                           rect_moved(parent.area, -state.x, -state.y));
        struct subwindow child = {window, state, parent.x + state.x, parent.y + state.y, area};
        if (!rect_is_empty(area))
            status = bytes_append(subwindows, &child, sizeof child, err);
    }
    free(tree);
    return status;
}

/* Appends a struct subwindow for each window that has a share in `area`. */
static int list_subwindows(struct x11_connection *conn, xcb_window_t window, struct rect area,
                           struct bytes *subwindows, struct error *err)
{
    struct subwindow head = {window, .area = area};
    int status = window_query(conn, window, &head.state)
                     ? bytes_append(subwindows, &head, sizeof head, err)
                     : 0;
    for (size_t i = 0; i < subwindows->size / sizeof head && status == 0; i++)
        status = add_children(conn, ((struct subwindow *)subwindows->data)[i], subwindows, err);
    return status;
}

static unsigned ask_for_damage(xcb_connection_t *xcb, xcb_damage_damage_t damage)
{
    xcb_xfixes_region_t region = xcb_generate_id(xcb);
    xcb_xfixes_create_region(xcb, region, 0, NULL);
    xcb_damage_subtract(xcb, damage, XCB_NONE, region);
    unsigned asked = xcb_xfixes_fetch_region(xcb, region).sequence;
    xcb_xfixes_destroy_region(xcb, region);
    return asked;
}

/* No request tells whether a window has a background. So this clears it, sees whether that drew
 * anything, and puts its pixels back, while no other client can draw or look. */
static void try_background(struct x11_connection *conn, struct subwindow *each)
{
    xcb_connection_t *xcb = conn->xcb;
    xcb_window_t window = each->window;
    xcb_rectangle_t area = x_rectangle(each->area);
    xcb_pixmap_t saved = xcb_generate_id(xcb);
    xcb_gcontext_t gc = xcb_generate_id(xcb);
    xcb_damage_damage_t damage = xcb_generate_id(xcb);
    xcb_create_pixmap(xcb, each->state.depth, saved, window, area.width, area.height);
    xcb_create_gc(xcb, gc, window, XCB_GC_GRAPHICS_EXPOSURES, (uint32_t[]){false});
    x11_grab_server(conn);
    xcb_copy_area(xcb, window, saved, gc, area.x, area.y, 0, 0, area.width, area.height);
    xcb_damage_create(xcb, damage, window, XCB_DAMAGE_REPORT_LEVEL_NON_EMPTY);
    xcb_damage_subtract(xcb, damage, XCB_NONE, XCB_NONE);
    xcb_clear_area(xcb, false, window, area.x, area.y, area.width, area.height);
    each->cleared_asked = ask_for_damage(xcb, damage);
    xcb_copy_area(xcb, saved, window, gc, 0, 0, area.x, area.y, area.width, area.height);
    each->drawn_asked = ask_for_damage(xcb, damage);
    x11_ungrab_server(conn);
    xcb_damage_destroy(xcb, damage);
    xcb_free_gc(xcb, gc);
    xcb_free_pixmap(xcb, saved);
}

/* Returns the rectangle around what programs must paint. */
static struct rect clear_subwindows(struct x11_connection *conn, struct subwindow *subwindows,
                                    size_t count, xcb_xfixes_region_t foreign, struct rect exposed,
                                    uint32_t black)
{
    bool has_border = false, needs_paint = !rect_is_empty(exposed);
    for (struct subwindow *each = subwindows; each < subwindows + count; each++) {
        try_background(conn, each);
        bool has_background = !rect_is_empty(extents_of(conn, each->cleared_asked));
        each->area = extents_of(conn, each->drawn_asked); /* less what its children hide */
        each->bare = !has_background && !rect_is_empty(each->area);
        if (each->bare)
            fill_region(conn->xcb, each->window, foreign, -each->x, -each->y, black);
        has_border |= each->state.border > 0;
        needs_paint |= each->bare;
    }
    if (has_border && needs_paint)
        usleep(BORDERS_US);
    x11_sync(conn); /* so that any damage from here on is the programs' answer */
    struct rect to_paint = {0};
    for (const struct subwindow *each = subwindows; each < subwindows + count; each++) {
        xcb_rectangle_t area = x_rectangle(each->area);
        if (each->bare)
            xcb_clear_area(conn->xcb, true, each->window, area.x, area.y, area.width, area.height);
        struct rect place = rect_moved(each->area, each->x, each->y);
        if (each->bare || each->state.paints)
            to_paint = rect_union(to_paint, each->bare ? place : rect_intersect(place, exposed));
    }
    return to_paint;
}

static xcb_xfixes_region_t covered_region(const struct window_pixmap *what, xcb_connection_t *xcb)
{
    xcb_xfixes_region_t covered = whole_window(what, xcb), shown = xcb_generate_id(xcb);
    xcb_composite_create_region_from_border_clip(xcb, shown, what->window);
    subtract(xcb, covered, shown);
    return covered;
}

struct rect pixmap_covered_area(struct x11_connection *conn, const struct window_pixmap *what)
{
    xcb_xfixes_region_t covered = covered_region(what, conn->xcb);
    struct rect area = extents_of(conn, xcb_xfixes_fetch_region(conn->xcb, covered).sequence);
    xcb_xfixes_destroy_region(conn->xcb, covered);
    return area;
}

int pixmap_clear_bare_windows(struct x11_connection *conn, const struct window_pixmap *what,
                              bool covered_only, struct rect exposed, struct rect *to_paint,
                              struct error *err)
{
    xcb_connection_t *xcb = conn->xcb;
    xcb_xfixes_region_t foreign =
        covered_only ? covered_region(what, xcb) : whole_window(what, xcb);
    struct rect area = extents_of(conn, xcb_xfixes_fetch_region(xcb, foreign).sequence);
    struct bytes subwindows = {0};
    int status =
        rect_is_empty(area) ? 0 : list_subwindows(conn, what->window, area, &subwindows, err);
    if (status == 0 && subwindows.size > 0)
        *to_paint = clear_subwindows(conn, (struct subwindow *)subwindows.data,
                                     subwindows.size / sizeof(struct subwindow), foreign, exposed,
                                     what->black);
    bytes_free(&subwindows);
    xcb_xfixes_destroy_region(xcb, foreign);
    return status;
}
