#include "capture/x11/display.h"

#include <errno.h>
#include <stdlib.h>
#include <xcb/randr.h>
#include <xcb/xfixes.h>

#include "capture/x11/fetch.h"

#define REPAINT_PATIENCE_US (200 * US_PER_MS)
#define REPAINT_QUIET_US (30 * US_PER_MS)
#define GRAB_ATTEMPTS 8

void display_attach(struct display *display, const struct accelerator *accelerator)
{
    display->staging = (struct staging){.link = &display->link, .accelerator = accelerator};
    screen_watch(&display->screen, &display->link);
    pointer_watch(&display->pointer, &display->link);
    display->main.stale = true;
}

void display_detach(struct display *display)
{
    if (!display->link.xcb)
        return;
    for (struct target *target = &display->main; target; target = target->next) {
        target_detach(target, &display->link);
        if (target->wanted.window)
            target_close(target);
    }
    staging_release(&display->staging);
    link_close(&display->link);
}

void display_free(struct display *display)
{
    while (display->main.next)
        display_forget(display, display->main.next->wanted.window);
    changes_free(&display->main.changes);
    pointer_free(&display->pointer);
}

void display_doubt_all(struct display *display)
{
    display->screen.stale = display->has_news = true;
    for (struct target *target = &display->main; target; target = target->next)
        target->stale = true;
}

static void take_window_event(struct target *target, const xcb_generic_event_t *event)
{
    xcb_window_t window = target->wanted.window;
    switch (event->response_type) {
    case XCB_DESTROY_NOTIFY:
        if (((const xcb_destroy_notify_event_t *)event)->window == window)
            target_close(target);
        break;
    case XCB_VISIBILITY_NOTIFY:
        target->uncovered |= ((const xcb_visibility_notify_event_t *)event)->window == window;
        break;
    case XCB_CONFIGURE_NOTIFY:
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

static bool changes_screen(const struct link *link, const xcb_generic_event_t *event)
{
    int randr_type = event->response_type - link->has.first_randr_event;
    if (link->has.randr &&
        (randr_type == XCB_RANDR_SCREEN_CHANGE_NOTIFY || randr_type == XCB_RANDR_NOTIFY))
        return true;
    return event->response_type == XCB_CONFIGURE_NOTIFY &&
           ((const xcb_configure_notify_event_t *)event)->window == link->screen->root;
}

/* Errors arrive here too, from requests on windows that had closed, and need nothing done. */
static void take_event(struct display *display, const xcb_generic_event_t *event)
{
    const struct extensions *has = &display->link.has;
    if (has->xfixes && event->response_type == has->first_xfixes_event + XCB_XFIXES_CURSOR_NOTIFY) {
        display->pointer.stale = true;
        return;
    }
    if (changes_screen(&display->link, event)) {
        display_doubt_all(display);
        return;
    }
    const xcb_damage_notify_event_t *damage =
        has->damage && event->response_type == has->first_damage_event + XCB_DAMAGE_NOTIFY
            ? (const xcb_damage_notify_event_t *)event
            : NULL;
    for (struct target *target = &display->main; target; target = target->next) {
        if (damage && damage->damage == target->changes.damage)
            changes_note(&target->changes, damage->area, event->full_sequence);
        else if (target->wanted.window)
            take_window_event(target, event);
    }
    display->has_news = true;
}

void display_take_events(struct display *display)
{
    for (xcb_generic_event_t *event; (event = link_next_event(&display->link)); free(event))
        take_event(display, event);
}

/* The server keeps nothing of a covered window until it is redirected. Its program then paints the
 * missing part, and a first picture taken before that would have a hole. */
static void await_repaint(struct display *display, struct target *target)
{
    int64_t give_up_us = clock_now_us() + REPAINT_PATIENCE_US;
    int64_t until_us = give_up_us;
    do {
        changes_clear(&target->changes, &display->link);
        link_flush(&display->link);
        if (link_holds_events(&display->link) || link_wait(&display->link, until_us))
            display_take_events(display);
        int64_t quiet_us = clock_now_us() + REPAINT_QUIET_US;
        if (tile_set_any(&target->changes.marked))
            until_us = quiet_us < give_up_us ? quiet_us : give_up_us;
    } while (clock_now_us() < until_us && link_is_up(&display->link) && !display->link.cancelled);
    tile_set_fill(&target->changes.marked, true);
}

static size_t largest_frame_bytes(const struct display *display)
{
    size_t largest = 0;
    for (const struct target *target = &display->main; target; target = target->next) {
        size_t size = (size_t)target->area.width * (size_t)target->area.height * 4;
        if (!target->problem && size > largest)
            largest = size;
    }
    return largest;
}

int display_update(struct display *display, struct target *target)
{
    bool was_redirected = target->pixmap;
    target->uncovered = false;
    screen_update(&display->screen, &display->link);
    target_update(target, &display->link, &display->screen, target == &display->main);
    if (target->pixmap && !was_redirected) {
        display_take_events(display);
        if (target->uncovered && !target->problem)
            await_repaint(display, target);
    }
    if (target->problem)
        return target->problem;
    target->problem = staging_fit(&display->staging, largest_frame_bytes(display), &target->why);
    target->stale |= target->problem != 0;
    return target->problem;
}

static bool fetch(struct display *display, const struct target *target,
                  const struct tile_set *tiles, struct frame *out)
{
    bool fetched = fetch_tiles(&display->staging, target->drawable, target->area,
                               &target->visual.format, tiles, out);
    if (link_holds_events(&display->link))
        display_take_events(display);
    return fetched;
}

/* -ESTALE if the target changed under the grab. */
static int grab_marked(struct display *display, struct target *target, struct frame *out)
{
    if (visual_update_palette(&target->visual, &display->link))
        tile_set_fill(&target->changes.marked, true);
    if (!tile_set_any(&target->changes.marked))
        return 0;
    *out = (struct frame){.time_us = clock_now_us(), .place = target->place};
    if (target == &display->main)
        out->place.x = out->place.y = 0;
    const struct tile_set *tiles = changes_take(&target->changes, &display->link);
    bool fetched = fetch(display, target, tiles, out);
    const struct tile_set *missed = changes_missed(&target->changes);
    if (!fetched || (missed && !fetch(display, target, missed, out))) {
        display->screen.stale = target->stale = true;
        return -ESTALE;
    }
    if (tile_set_marked(tiles, tiles->count) < tiles->count)
        out->damage = tiles;
    /* If a shared monitor has moved, these may be another one's pixels. */
    return target->closed || (target->stale && target->wanted.monitor) ? -ESTALE : 1;
}

int display_grab(struct display *display, struct target *target, enum grab_mode mode,
                 struct frame *out)
{
    if (mode != GRAB_KNOWN) {
        link_sync(&display->link);
        display_take_events(display);
    }
    if (mode == GRAB_WHOLE || (mode == GRAB_NOW && !target->changes.damage))
        tile_set_fill(&target->changes.marked, true);
    for (int attempt = 0; attempt < GRAB_ATTEMPTS && link_is_up(&display->link); attempt++) {
        if (display_update(display, target) < 0)
            return target->problem;
        int status = grab_marked(display, target, out);
        if (status != -ESTALE)
            return status;
    }
    if (!target->closed)
        target->problem = error_set(&target->why, -EAGAIN, "the X server withholds the picture");
    return target->problem;
}

struct target *display_find(const struct display *display, uint32_t window)
{
    struct target *target = display->main.next;
    while (target && target->wanted.window != window)
        target = target->next;
    return target;
}

struct target *display_follow(struct display *display, uint32_t window)
{
    struct target *target = malloc(sizeof *target);
    if (target) {
        *target =
            (struct target){.next = display->main.next, .wanted.window = window, .stale = true};
        display->main.next = target;
    }
    return target;
}

void display_forget(struct display *display, uint32_t window)
{
    struct target **place = &display->main.next;
    while (*place && (*place)->wanted.window != window)
        place = &(*place)->next;
    struct target *target = *place;
    if (!target)
        return;
    *place = target->next;
    if (display->link.xcb) {
        target_detach(target, &display->link);
        link_flush(&display->link);
    }
    changes_free(&target->changes);
    free(target);
}
