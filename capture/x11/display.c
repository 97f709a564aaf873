#include "capture/x11/display.h"

#include <stdlib.h>

#include "capture/area.h"
#include "capture/x11/fetch.h"

#define GRAB_ATTEMPTS 8

void display_attach(struct x11_capture *display, const struct source_options *options)
{
    const struct accelerator *accelerator = &options->accelerator;
    display->framebuffer = (struct framebuffer){options->framebuffer, accelerator};
    display->stands_still = false;
    /* A band of a confined source might stray, and that is known only at the end. */
    display->band_taker =
        confinement_is_set(&options->confinement) ? (struct band_taker){0} : options->band_taker;
    display->staging = (struct staging){.link = &display->link, .accelerator = accelerator};
    screen_watch(&display->screen, &display->link);
    pointer_watch(&display->pointer, &display->link);
    saver_watch(&display->saver, &display->link);
    display->main.stale = true;
}

void display_detach(struct x11_capture *display)
{
    if (!display->link.xcb)
        return;
    for (struct target *target = &display->main; target; target = target->next) {
        target_detach(target, &display->link);
        if (target->wanted.window)
            target_close(target);
    }
    staging_release(&display->staging);
    framebuffer_close(&display->framebuffer);
    link_close(&display->link);
}

void display_free(struct x11_capture *display)
{
    while (display->main.next)
        display_forget(display, display->main.next->wanted.window);
    target_free(&display->main);
    pointer_free(&display->pointer);
}

void display_doubt_all(struct x11_capture *display)
{
    display->screen.stale = display->has_news = true;
    for (struct target *target = &display->main; target; target = target->next)
        target->stale = true;
}

static bool is_in_file(const struct x11_capture *display, const struct target *target)
{
    return display->framebuffer.path && !target->wanted.window;
}

static size_t largest_frame_bytes(const struct x11_capture *display)
{
    size_t largest = 0;
    for (const struct target *target = &display->main; target; target = target->next) {
        size_t size = (size_t)target->area.width * (size_t)target->area.height * 4;
        bool stages = !is_in_file(display, target) || !pixel_format_is_bgrx(&target->visual.format);
        if (!target->problem && stages && size > largest)
            largest = size;
    }
    return largest;
}

static void scrub(struct x11_capture *display, struct target *target, bool is_new)
{
    struct link *link = &display->link;
    display_take_events(display);
    if (target->stale || target->problem)
        return;
    struct rect owed = target_scrub(target, link, target == &display->main, is_new);
    display_take_events(display);
    if (!target->problem && !rect_is_empty(owed))
        target->problem =
            repaint_await(&target->repaint, owed, &target->changes, link, &target->why);
    link_flush(link);
}

static void update_popups(struct x11_capture *display)
{
    for (struct target *target = display->main.next; target; target = target->next) {
        if (target->popups.stale && target->pixmap && !target->stale && !target->problem)
            popups_update(&target->popups, &display->link, target->wanted.window, target->place,
                          &target->changes.marked);
    }
}

int display_update(struct x11_capture *display, struct target *target)
{
    struct link *link = &display->link;
    /* Its program must not paint until that can be told from the scrub's own drawing. */
    bool is_new = target->wanted.window && !target->pixmap && target->stale && !target->closed;
    if (is_new) {
        link_grab(link);
        link_sync(link);
        display_take_events(display);
    }
    target->uncovered = false;
    screen_update(&display->screen, link);
    target_update(target, link, &display->screen, target == &display->main);
    if (target_needs_scrub(target))
        scrub(display, target, is_new);
    if (is_new) {
        link_ungrab(link);
        link_flush(link);
    }
    update_popups(display);
    if (target->problem)
        return target->problem;
    if (is_in_file(display, target))
        target->problem = framebuffer_check(&display->framebuffer, &display->link,
                                            display->screen.bounds, &target->why);
    size_t bytes = largest_frame_bytes(display);
    if (!target->problem && bytes)
        target->problem = staging_fit(&display->staging, bytes, &target->why);
    target->stale |= target->problem != 0;
    return target->problem;
}

/* X draws one request at a time, so once it has granted the grab, none is half drawn. */
static bool stand_still(struct x11_capture *display)
{
    if (!display->stands_still) {
        link_grab(&display->link);
        link_sync(&display->link);
    }
    display->stands_still = true;
    return link_is_up(&display->link);
}

static bool fetch(struct x11_capture *display, const struct target *target,
                  const struct fetching *fetching, struct frame *out)
{
    bool fetched =
        is_in_file(display, target)
            ? stand_still(display) && fetch_from_file(fetching, &display->framebuffer.pixels, out)
            : fetch_tiles(fetching, out);
    if (link_holds_events(&display->link))
        display_take_events(display);
    return fetched;
}

/* Call it between the screen's changes_take and its fetch. */
static void clear_echoes(struct x11_capture *display)
{
    for (const struct target *target = display->main.next; target; target = target->next)
        if (target->echo)
            xcb_damage_subtract(display->link.xcb, target->echo, XCB_NONE, XCB_NONE);
}

/* Whether the pixels just fetched may be another window's, or another monitor's. */
static bool may_have_strayed(const struct target *target)
{
    return target->closed || target_needs_scrub(target) ||
           (target->stale && target->wanted.monitor);
}

/* FAULT_RETRY if the target changed under the grab. */
static int grab_marked(struct x11_capture *display, struct target *target, struct frame *out)
{
    if (visual_update_palette(&target->visual, &display->link))
        tile_set_fill(&target->changes.marked, true);
    if (!tile_set_any(&target->changes.marked))
        return 0;
    *out = (struct frame){.time_us = clock_now_us(), .place = target->place};
    if (target == &display->main)
        out->place.x = out->place.y = 0;
    const struct tile_set *tiles = changes_take(&target->changes, &display->link);
    if (target == &display->main)
        clear_echoes(display);
    struct fetching fetching = {&display->staging, target->drawable, target->area,
                                &target->visual.format, tiles};
    if (target == &display->main && display->band_taker.take) {
        fetching.taker = &display->band_taker;
        fetching.handed = &target->changes.handed;
    }
    bool fetched = fetch(display, target, &fetching, out);
    fetching.tiles = changes_missed(&target->changes);
    fetching.taker = NULL;
    if (!fetched || (fetching.tiles && !fetch(display, target, &fetching, out))) {
        display->screen.stale = target->stale = true;
        return FAULT_RETRY;
    }
    popups_draw(&target->popups, &display->link, tiles, out);
    changes_drop_handed(&target->changes);
    if (tile_set_marked(tiles, tiles->count) < tiles->count)
        out->damage = tiles;
    if (!may_have_strayed(target))
        return 1;
    tile_set_fill(&target->changes.marked, true);
    return FAULT_RETRY;
}

/* Whether its pixels would be true. FAULT_PENDING if they soon may. */
static int check_pixels(struct x11_capture *display, struct target *target)
{
    xcb_window_t window = target->wanted.window;
    if (window && !target->pixmap && target_is_covered(target, &display->link))
        return error_set(&target->why, FAULT_HIDDEN,
                         "window 0x%x is covered, and the X server lacks Composite, Damage or "
                         "XFixes to see through that: raise it",
                         window);
    if (!repaint_is_overdue(&target->repaint))
        return target->repaint.due_us ? FAULT_PENDING : 0;
    if (target == &display->main || target_is_covered(target, &display->link))
        return error_set(&target->why, FAULT_HIDDEN,
                         "the program of window 0x%x has not painted it%s", window,
                         target == &display->main ? "" : " where it is covered: raise it");
    repaint_end(&target->repaint, &target->changes); /* the screen shows the same */
    return 0;
}

int display_grab(struct x11_capture *display, struct target *target, enum grab_mode mode,
                 struct frame *out)
{
    if (mode != GRAB_KNOWN) {
        link_sync(&display->link);
        display_take_events(display);
    }
    bool whole = mode == GRAB_WHOLE || (mode == GRAB_NOW && !target->changes.damage);
    if (whole && !target->repaint.due_us)
        tile_set_fill(&target->changes.marked, true);
    for (int attempt = 0; attempt < GRAB_ATTEMPTS && link_is_up(&display->link); attempt++) {
        if (display_update(display, target) < 0)
            return target->problem;
        int status = check_pixels(display, target);
        if (status == 0)
            status = grab_marked(display, target, out);
        if (status != FAULT_RETRY)
            return status;
        display_release(display);
    }
    if (!target->closed)
        target->problem =
            error_set(&target->why, FAULT_HIDDEN, "the X server withholds the picture");
    return target->problem;
}

int display_release(struct x11_capture *display)
{
    if (!display->stands_still)
        return 0;
    display->stands_still = false;
    link_ungrab(&display->link);
    link_flush(&display->link);
    if (framebuffer_is_whole(&display->framebuffer))
        return 0;
    display->main.stale = true;
    return display_update(display, &display->main);
}

struct target *display_find(const struct x11_capture *display, uint32_t window)
{
    struct target *target = display->main.next;
    while (target && target->wanted.window != window)
        target = target->next;
    return target;
}

/* Only the root tells of a popup's coming. */
static void watch_root(struct x11_capture *display)
{
    uint32_t events = XCB_EVENT_MASK_STRUCTURE_NOTIFY |
                      (display->main.next ? XCB_EVENT_MASK_SUBSTRUCTURE_NOTIFY : 0);
    xcb_change_window_attributes(display->link.xcb, display->link.screen->root, XCB_CW_EVENT_MASK,
                                 &events);
}

struct target *display_follow(struct x11_capture *display, uint32_t window)
{
    struct target *target = malloc(sizeof *target);
    if (target) {
        *target =
            (struct target){.next = display->main.next, .wanted.window = window, .stale = true};
        display->main.next = target;
        watch_root(display);
    }
    return target;
}

void display_forget(struct x11_capture *display, uint32_t window)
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
        watch_root(display);
        link_flush(&display->link);
    }
    target_free(target);
    free(target);
}
