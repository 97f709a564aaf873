#include "capture/x11/screen.h"

#include <stdlib.h>
#include <xcb/randr.h>

#include "capture/area.h"
#include "capture/x11/text.h"

void screen_watch(struct screen *screen, struct link *link)
{
    xcb_window_t root = link->screen->root;
    xcb_change_window_attributes(link->xcb, root, XCB_CW_EVENT_MASK,
                                 (uint32_t[]){XCB_EVENT_MASK_STRUCTURE_NOTIFY});
    if (link->has.randr)
        xcb_randr_select_input(link->xcb, root,
                               XCB_RANDR_NOTIFY_MASK_SCREEN_CHANGE |
                                   XCB_RANDR_NOTIFY_MASK_CRTC_CHANGE);
    *screen = (struct screen){.stale = true};
}

static void read_name(struct monitor *monitor, struct link *link, xcb_atom_t atom)
{
    xcb_get_atom_name_reply_t *name = link_reply(link, xcb_get_atom_name(link->xcb, atom).sequence);
    if (name)
        text_from_x(monitor->name, sizeof monitor->name, TEXT_UTF8, xcb_get_atom_name_name(name),
                    name->name_len);
    free(name);
}

static void read_monitors(struct screen *screen, struct link *link)
{
    xcb_randr_get_monitors_reply_t *reply =
        link_reply(link, xcb_randr_get_monitors(link->xcb, link->screen->root, true).sequence);
    if (!reply)
        return;
    xcb_randr_monitor_info_iterator_t next = xcb_randr_get_monitors_monitors_iterator(reply);
    for (; next.rem && screen->monitor_count < MAX_MONITORS; xcb_randr_monitor_info_next(&next)) {
        const xcb_randr_monitor_info_t *info = next.data;
        struct rect place = {info->x, info->y, info->width, info->height};
        struct monitor monitor = {.place = rect_intersect(place, screen->bounds),
                                  .primary = info->primary};
        read_name(&monitor, link, info->name);
        if (!rect_is_empty(monitor.place))
            screen->monitors[screen->monitor_count++] = monitor;
    }
    free(reply);
}

void screen_update(struct screen *screen, struct link *link)
{
    if (!screen->stale)
        return;
    xcb_window_t root = link->screen->root;
    unsigned geometry_asked = xcb_get_geometry(link->xcb, root).sequence;
    /* Rootless XWayland refuses this, though through MIT-SHM it gives black. */
    unsigned corner_asked =
        xcb_get_image(link->xcb, XCB_IMAGE_FORMAT_Z_PIXMAP, root, 0, 0, 1, 1, UINT32_MAX).sequence;
    xcb_get_geometry_reply_t *geometry = link_reply(link, geometry_asked);
    int refusal = link_refusal(link, corner_asked);
    if (geometry)
        screen->bounds = (struct rect){0, 0, geometry->width, geometry->height};
    screen->has_pixels = refusal == 0;
    screen->forbidden = refusal == XCB_ACCESS;
    free(geometry);

    screen->monitor_count = 0;
    if (link->has.randr)
        read_monitors(screen, link);
    screen->lacks_monitors = screen->monitor_count == 0;
    if (screen->lacks_monitors)
        screen->monitors[screen->monitor_count++] =
            area_sole_monitor(screen->bounds.width, screen->bounds.height);
    screen->stale = !link_is_up(link);
}
