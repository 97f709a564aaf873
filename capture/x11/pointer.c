#include "capture/x11/pointer.h"

#include <stdlib.h>
#include <xcb/xfixes.h>

#include "base/clock.h"
#include "capture/cursor.h"

void pointer_watch(struct pointer *pointer, struct x11_connection *conn)
{
    if (conn->has.xfixes)
        xcb_xfixes_select_cursor_input(conn->xcb, conn->screen->root,
                                       XCB_XFIXES_CURSOR_NOTIFY_MASK_DISPLAY_CURSOR);
    pointer->stale = true;
}

bool pointer_locate(struct x11_connection *conn, const struct capture_target *target, int *x,
                    int *y)
{
    xcb_window_t around = target->parent ? target->parent : conn->screen->root;
    xcb_query_pointer_reply_t *reply =
        x11_reply(conn, xcb_query_pointer(conn->xcb, around).sequence);
    if (!reply)
        return false;
    *x = reply->root_x - target->place.x;
    *y = reply->root_y - target->place.y;
    bool covered = target->parent && reply->child != target->wanted.window;
    bool on_screen = reply->same_screen;
    free(reply);
    return on_screen && !covered && *x >= 0 && *y >= 0 && *x < target->place.width &&
           *y < target->place.height;
}

static void set_image(struct pointer *pointer, const xcb_xfixes_get_cursor_image_reply_t *reply)
{
    const uint32_t *argb = xcb_xfixes_get_cursor_image_cursor_image(reply);
    struct rect place = {-reply->xhot, -reply->yhot, reply->width, reply->height};
    size_t size = (size_t)place.width * (size_t)place.height * sizeof *argb;
    pointer->argb.size = 0;
    if (bytes_append(&pointer->argb, argb, size, &(struct error){0}) < 0)
        place = (struct rect){0};
    pointer->image = (struct cursor){(const uint32_t *)pointer->argb.data, place,
                                     clock_next_serial(), reply->xhot, reply->yhot};
}

void pointer_update_image(struct pointer *pointer, struct x11_connection *conn, bool withheld)
{
    if (!pointer->stale && withheld == pointer->withheld)
        return;
    pointer->withheld = withheld;
    /* The server also withholds an image whose maker has exited. */
    xcb_xfixes_get_cursor_image_reply_t *reply =
        conn->has.xfixes && !withheld
            ? x11_reply(conn, xcb_xfixes_get_cursor_image(conn->xcb).sequence)
            : NULL;
    if (reply && reply->length >= (uint32_t)reply->width * reply->height)
        set_image(pointer, reply);
    else
        pointer->image = cursor_arrow();
    free(reply);
    pointer->stale = !x11_is_up(conn);
}
