#include "capture/x11/display.h"

#include <errno.h>
#include <stdlib.h>

#include "capture/x11/fetch.h"

#define GRAB_ATTEMPTS 8

void display_attach(struct display *display, const struct accelerator *accelerator)
{
    display->staging = (struct staging){.link = &display->link, .accelerator = accelerator};
    screen_watch(&display->screen, &display->link);
    pointer_watch(&display->pointer, &display->link);
    saver_watch(&display->saver, &display->link);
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

/* Returns whether the window's program has been asked to paint. */
static bool scrub(struct display *display, struct target *target)
{
    display_take_events(display);
    if (target->stale || target->problem)
        return false;
    bool asked = target_scrub(target, &display->link, target == &display->main) > 0;
    display_take_events(display);
    return asked;
}

int display_update(struct display *display, struct target *target)
{
    bool was_redirected = target->pixmap;
    target->uncovered = false;
    screen_update(&display->screen, &display->link);
    target_update(target, &display->link, &display->screen, target == &display->main);
    if (target_needs_scrub(target)) {
        bool asked = scrub(display, target);
        if ((asked || (target->uncovered && !was_redirected)) && !target->problem)
            repaint_await(&target->repaint, &target->changes, &display->link);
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

/* Call it between the screen's changes_take and its fetch. */
static void clear_echoes(struct display *display)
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
    if (target == &display->main)
        clear_echoes(display);
    bool fetched = fetch(display, target, tiles, out);
    const struct tile_set *missed = changes_missed(&target->changes);
    if (!fetched || (missed && !fetch(display, target, missed, out))) {
        display->screen.stale = target->stale = true;
        return -ESTALE;
    }
    if (tile_set_marked(tiles, tiles->count) < tiles->count)
        out->damage = tiles;
    if (!may_have_strayed(target))
        return 1;
    tile_set_fill(&target->changes.marked, true);
    return -ESTALE;
}

int display_grab(struct display *display, struct target *target, enum grab_mode mode,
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
        if (target->repaint.due_us)
            return -EINPROGRESS;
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
