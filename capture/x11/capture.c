#include "capture/x11/capture.h"

#include <stdlib.h>

#define GRAB_ATTEMPTS 8

void capture_attach(struct x11_capture *capture, const struct source_options *options)
{
    const struct accelerator *accelerator = &options->accelerator;
    capture->framebuffer = (struct framebuffer){options->framebuffer, accelerator};
    capture->is_server_grabbed = false;
    /* A band of a confined source might show what is not shared, and that is known only at the end.
     */
    capture->band_consumer = confinement_is_set(&options->confinement) ? (struct band_consumer){0}
                                                                       : options->band_consumer;
    capture->buffer = (struct grab_buffer){.conn = &capture->conn, .accelerator = accelerator};
    screen_watch(&capture->screen, &capture->conn);
    pointer_watch(&capture->pointer, &capture->conn);
    saver_watch(&capture->saver, &capture->conn);
    capture->main.stale = true;
    capture->windows_changed_us = clock_now_us();
}

void capture_detach(struct x11_capture *capture)
{
    if (!capture->conn.xcb)
        return;
    for (struct capture_target *target = &capture->main; target; target = target->next) {
        target_detach(target, &capture->conn);
        if (target->wanted.window)
            target_close(target);
    }
    grab_buffer_release(&capture->buffer);
    framebuffer_close(&capture->framebuffer);
    x11_connection_close(&capture->conn);
}

void capture_free(struct x11_capture *capture)
{
    while (capture->main.next)
        capture_forget(capture, capture->main.next->wanted.window);
    target_free(&capture->main);
    bytes_free(&capture->pointer.argb);
}

void capture_invalidate(struct x11_capture *capture)
{
    capture->screen.stale = capture->has_changes = true;
    for (struct capture_target *target = &capture->main; target; target = target->next)
        target->stale = true;
}

static bool is_in_file(const struct x11_capture *capture, const struct capture_target *target)
{
    return capture->framebuffer.path && !target->wanted.window;
}

static size_t largest_frame_bytes(const struct x11_capture *capture)
{
    size_t largest = 0;
    for (const struct capture_target *target = &capture->main; target; target = target->next) {
        size_t size = (size_t)target->area.width * (size_t)target->area.height * 4;
        bool needs_buffer =
            !is_in_file(capture, target) || !pixel_format_is_bgrx(&target->visual.format);
        if (!target->problem && needs_buffer && size > largest)
            largest = size;
    }
    return largest;
}

static void clear_pixmap(struct x11_capture *capture, struct capture_target *target, bool is_new)
{
    struct x11_connection *conn = &capture->conn;
    capture_take_events(capture);
    if (target->stale || target->problem)
        return;
    struct rect to_paint = target_clear_pixmap(target, conn, target == &capture->main, is_new);
    capture_take_events(capture);
    if (!target->problem && !rect_is_empty(to_paint))
        target->problem =
            repaint_await(&target->repaint, to_paint, &target->changes, conn, &target->why);
    x11_flush(conn);
}

static void update_popups(struct x11_capture *capture)
{
    for (struct capture_target *target = capture->main.next; target; target = target->next) {
        if (target->popups.stale && target->pixmap && !target->stale && !target->problem)
            popups_update(&target->popups, &capture->conn, target->wanted.window, target->place,
                          &target->changes.marked);
    }
}

int capture_update(struct x11_capture *capture, struct capture_target *target)
{
    struct x11_connection *conn = &capture->conn;
    /* Its program must not paint until that can be told from our own clearing of its pixmap. */
    bool is_new = target->wanted.window && !target->pixmap && target->stale && !target->closed;
    if (is_new) {
        x11_grab_server(conn);
        x11_sync(conn);
        capture_take_events(capture);
    }
    target->uncovered = false;
    screen_update(&capture->screen, conn);
    target_update(target, conn, &capture->screen, target == &capture->main);
    if (target_needs_clearing(target))
        clear_pixmap(capture, target, is_new);
    if (is_new) {
        x11_ungrab_server(conn);
        x11_flush(conn);
    }
    update_popups(capture);
    if (target->problem)
        return target->problem;
    if (is_in_file(capture, target))
        target->problem = framebuffer_check(&capture->framebuffer, &capture->conn,
                                            capture->screen.bounds, &target->why);
    size_t bytes = largest_frame_bytes(capture);
    if (!target->problem && bytes)
        target->problem = grab_buffer_fit(&capture->buffer, bytes, &target->why);
    target->stale |= target->problem != 0;
    return target->problem;
}

/* X draws one request at a time, so once it has granted the grab, none is half drawn. */
static bool grab_server(struct x11_capture *capture)
{
    if (!capture->is_server_grabbed) {
        x11_grab_server(&capture->conn);
        x11_sync(&capture->conn);
    }
    capture->is_server_grabbed = true;
    return x11_is_up(&capture->conn);
}

static bool fetch(struct x11_capture *capture, const struct capture_target *target,
                  const struct fetch_request *job, struct frame *out)
{
    bool fetched =
        is_in_file(capture, target)
            ? grab_server(capture) && fetch_from_file(job, &capture->framebuffer.pixels, out)
            : fetch_tiles(job, out);
    if (x11_holds_events(&capture->conn))
        capture_take_events(capture);
    return fetched;
}

/* Call it between the screen's changes_take and its fetch. */
static void clear_screen_damage(struct x11_capture *capture)
{
    for (const struct capture_target *target = capture->main.next; target; target = target->next)
        if (target->screen_damage)
            xcb_damage_subtract(capture->conn.xcb, target->screen_damage, XCB_NONE, XCB_NONE);
}

/* Whether the pixels just fetched may be another window's, or another monitor's. */
static bool may_be_foreign(const struct capture_target *target)
{
    return target->closed || target_needs_clearing(target) ||
           (target->stale && target->wanted.monitor);
}

/* FAULT_RETRY if the target changed under the grab. */
static int grab_marked(struct x11_capture *capture, struct capture_target *target,
                       struct frame *out)
{
    if (visual_update_palette(&target->visual, &capture->conn))
        tile_set_fill(&target->changes.marked, true);
    if (!tile_set_any(&target->changes.marked))
        return 0;
    *out = (struct frame){.time_us = clock_now_us(), .place = target->place};
    if (target == &capture->main)
        out->place.x = out->place.y = 0;
    const struct tile_set *tiles = changes_take(&target->changes, &capture->conn);
    if (target == &capture->main)
        clear_screen_damage(capture);
    struct fetch_request job = {&capture->buffer, target->drawable, target->area,
                                &target->visual.format, tiles};
    if (target == &capture->main && capture->band_consumer.take) {
        job.consumer = &capture->band_consumer;
        job.consumed = &target->changes.consumed;
    }
    bool fetched = fetch(capture, target, &job, out);
    job.tiles = changes_missed(&target->changes);
    job.consumer = NULL;
    if (!fetched || (job.tiles && !fetch(capture, target, &job, out))) {
        capture->screen.stale = target->stale = true;
        return FAULT_RETRY;
    }
    popups_draw(&target->popups, &capture->conn, tiles, out);
    changes_drop_consumed(&target->changes);
    if (tile_set_marked(tiles, tiles->count) < tiles->count)
        out->damage = tiles;
    if (!may_be_foreign(target))
        return 1;
    tile_set_fill(&target->changes.marked, true);
    return FAULT_RETRY;
}

/* Whether its pixels would be true. FAULT_PENDING if they soon may. */
static int check_pixels(struct x11_capture *capture, struct capture_target *target)
{
    xcb_window_t window = target->wanted.window;
    if (window && !target->pixmap && target_is_covered(target, &capture->conn))
        return error_set(&target->why, FAULT_HIDDEN,
                         "window 0x%x is covered, and the X server lacks Composite, Damage or "
                         "XFixes to see through that: raise it",
                         window);
    if (!repaint_is_overdue(&target->repaint))
        return target->repaint.due_us ? FAULT_PENDING : 0;
    if (target == &capture->main || target_is_covered(target, &capture->conn))
        return error_set(&target->why, FAULT_HIDDEN,
                         "the program of window 0x%x has not painted it%s", window,
                         target == &capture->main ? "" : " where it is covered: raise it");
    repaint_end(&target->repaint, &target->changes); /* the screen shows the same */
    return 0;
}

int capture_grab(struct x11_capture *capture, struct capture_target *target, enum grab_mode mode,
                 struct frame *out)
{
    if (mode != GRAB_KNOWN) {
        x11_sync(&capture->conn);
        capture_take_events(capture);
    }
    bool whole = mode == GRAB_WHOLE || (mode == GRAB_NOW && !target->changes.damage);
    if (whole && !target->repaint.due_us)
        tile_set_fill(&target->changes.marked, true);
    for (int attempt = 0; attempt < GRAB_ATTEMPTS && x11_is_up(&capture->conn); attempt++) {
        if (capture_update(capture, target) < 0)
            return target->problem;
        int status = check_pixels(capture, target);
        if (status == 0)
            status = grab_marked(capture, target, out);
        if (status != FAULT_RETRY)
            return status;
        capture_release(capture);
    }
    if (!target->closed)
        target->problem =
            error_set(&target->why, FAULT_HIDDEN, "the X server withholds the picture");
    return target->problem;
}

int capture_release(struct x11_capture *capture)
{
    if (!capture->is_server_grabbed)
        return 0;
    capture->is_server_grabbed = false;
    x11_ungrab_server(&capture->conn);
    x11_flush(&capture->conn);
    if (framebuffer_is_whole(&capture->framebuffer))
        return 0;
    capture->main.stale = true;
    return capture_update(capture, &capture->main);
}

struct capture_target *capture_find(const struct x11_capture *capture, uint32_t window)
{
    struct capture_target *target = capture->main.next;
    while (target && target->wanted.window != window)
        target = target->next;
    return target;
}

struct capture_target *capture_follow(struct x11_capture *capture, uint32_t window)
{
    struct capture_target *target = malloc(sizeof *target);
    if (target) {
        *target = (struct capture_target){
            .next = capture->main.next, .wanted.window = window, .stale = true};
        capture->main.next = target;
    }
    return target;
}

void capture_forget(struct x11_capture *capture, uint32_t window)
{
    struct capture_target **place = &capture->main.next;
    while (*place && (*place)->wanted.window != window)
        place = &(*place)->next;
    struct capture_target *target = *place;
    if (!target)
        return;
    *place = target->next;
    if (capture->conn.xcb) {
        target_detach(target, &capture->conn);
        x11_flush(&capture->conn);
    }
    target_free(target);
    free(target);
}
