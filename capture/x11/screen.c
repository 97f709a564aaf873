#include "capture/x11/screen.h"

#include <stdlib.h>
#include <string.h>
#include <xcb/dpms.h>
#include <xcb/randr.h>
#include <xcb/screensaver.h>

#include "capture/monitors.h"
#include "capture/text.h"

void screen_watch(struct x11_screen *screen, struct x11_connection *conn)
{
    xcb_window_t root = conn->screen->root;
    /* Only the root tells of a window's or a popup's coming. */
    uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY | XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY;
    xcb_change_window_attributes(conn->xcb, root, XCB_CW_EVENT_MASK, &events);
    if (conn->has.randr)
        xcb_randr_select_input(conn->xcb, root,
                               XCB_RANDR_NOTIFY_MASK_SCREEN_CHANGE |
                                   XCB_RANDR_NOTIFY_MASK_CRTC_CHANGE);
    *screen = (struct x11_screen){.stale = true};
}

static void read_name(struct monitor *monitor, struct x11_connection *conn, xcb_atom_t atom)
{
    xcb_get_atom_name_reply_t *name = x11_reply(conn, xcb_get_atom_name(conn->xcb, atom).sequence);
    if (name)
        text_from_utf8(monitor->name, sizeof monitor->name, xcb_get_atom_name_name(name),
                       name->name_len);
    free(name);
}

static void read_monitors(struct x11_screen *screen, struct x11_connection *conn)
{
    xcb_randr_get_monitors_reply_t *reply =
        x11_reply(conn, xcb_randr_get_monitors(conn->xcb, conn->screen->root, true).sequence);
    if (!reply)
        return;
    xcb_randr_monitor_info_iterator_t next = xcb_randr_get_monitors_monitors_iterator(reply);
    for (; next.rem && screen->monitor_count < X11_MONITORS_MAX;
         xcb_randr_monitor_info_next(&next)) {
        const xcb_randr_monitor_info_t *info = next.data;
        struct rect place = {info->x, info->y, info->width, info->height};
        struct monitor monitor = {.place = rect_intersect(place, screen->bounds),
                                  .primary = info->primary};
        read_name(&monitor, conn, info->name);
        if (!rect_is_empty(monitor.place))
            screen->monitors[screen->monitor_count++] = monitor;
    }
    free(reply);
}

void screen_update(struct x11_screen *screen, struct x11_connection *conn)
{
    if (!screen->stale)
        return;
    xcb_window_t root = conn->screen->root;
    unsigned geometry_asked = xcb_get_geometry(conn->xcb, root).sequence;
    /* Rootless XWayland refuses this, though through MIT-SHM it gives black. */
    unsigned corner_asked =
        xcb_get_image(conn->xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, root, 0, 0, 1, 1, UINT32_MAX).sequence;
    xcb_get_geometry_reply_t *geometry = x11_reply(conn, geometry_asked);
    int error_code = x11_error_code(conn, corner_asked);
    if (geometry)
        screen->bounds = (struct rect){0, 0, geometry->width, geometry->height};
    screen->has_pixels = error_code == 0;
    screen->forbidden = error_code == XCB_ACCESS;
    free(geometry);

    screen->monitor_count = 0;
    if (conn->has.randr)
        read_monitors(screen, conn);
    screen->lacks_monitors = screen->monitor_count == 0;
    if (screen->lacks_monitors)
        screen->monitors[screen->monitor_count++] =
            monitor_of_screen(screen->bounds.width, screen->bounds.height);
    screen->stale = !x11_is_up(conn);
}

void screen_describe_range(const struct x11_screen *screen, struct x11_connection *conn,
                           struct screen_layout *layout)
{
    const char *name = screen->monitors[0].name;
    if (screen->lacks_monitors || screen->monitor_count > 1 ||
        !monitor_is_virtual(name, strlen(name)))
        return;
    xcb_randr_get_screen_size_range_reply_t *range =
        x11_reply(conn, xcb_randr_get_screen_size_range(conn->xcb, conn->screen->root).sequence);
    if (range) {
        layout->max_width = min_int(range->max_width, PICTURE_MAX_SIDE);
        layout->max_height = min_int(range->max_height, PICTURE_MAX_SIDE);
    }
    free(range);
}

/* No event tells of DPMS, but it turns the saver on too, so it is polled only then. */
#define DPMS_INTERVAL_US US_PER_S

void saver_watch(struct saver *saver, struct x11_connection *conn)
{
    *saver = (struct saver){.due_us = conn->has.saver ? 0 : INT64_MAX};
    if (conn->has.saver)
        xcb_screensaver_select_input(conn->xcb, conn->screen->root,
                                     XCB_SCREENSAVER_EVENT_NOTIFY_MASK);
}

static bool saver_is_on(struct x11_connection *conn)
{
    xcb_screensaver_query_info_reply_t *info =
        x11_reply(conn, xcb_screensaver_query_info(conn->xcb, conn->screen->root).sequence);
    bool on = info && info->state == XCB_SCREENSAVER_STATE_ON;
    free(info);
    return on;
}

static bool monitors_are_off(struct x11_connection *conn)
{
    xcb_dpms_info_reply_t *info = x11_reply(conn, xcb_dpms_info(conn->xcb).sequence);
    bool off = info && info->state && info->power_level != XCB_DPMS_DPMS_MODE_ON;
    free(info);
    return off;
}

void saver_update(struct saver *saver, struct x11_connection *conn)
{
    if (clock_now_us() < saver->due_us)
        return;
    saver->cause = conn->has.dpms && monitors_are_off(conn) ? "DPMS"
                   : saver_is_on(conn)                      ? "screen saver"
                                                            : NULL;
    if (x11_is_up(conn))
        saver->due_us =
            saver->cause && conn->has.dpms ? clock_now_us() + DPMS_INTERVAL_US : INT64_MAX;
}
