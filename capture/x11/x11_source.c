/* The X11 source: it keeps a display connected, and says why when there is no picture. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "capture/area.h"
#include "capture/backend.h"
#include "capture/x11/dial.h"
#include "capture/x11/display.h"
#include "capture/x11/layout.h"
#include "capture/x11/window_key.h"

#define RETRY_US (250 * US_PER_MS)
#define MAX_RETRY_US (16 * US_PER_S)

struct x11_source {
    struct source source;
    const char *name; /* of the display */
    struct x11_capture display;
    struct dial *dial;   /* the attempt to connect that is under way */
    int64_t retry_us;    /* when to try again for a connection, or for a picture */
    int64_t patience_us; /* between attempts to connect */
};

static void list_fallbacks(struct source_status *status, const struct extensions *has)
{
    memset((void *)status->fallbacks, 0, sizeof status->fallbacks);
    const char **next = status->fallbacks;
    if (!has->damage)
        *next++ = "no Damage: the whole screen is polled";
    if (!has->xfixes)
        *next++ = "no XFixes: the pointer is a plain arrow";
    if (!has->randr)
        *next++ = "no RandR: the screen is one monitor";
    if (!has->composite)
        *next = "no Composite: a covered window has no picture";
}

static void say_silent(struct x11_source *x11)
{
    error_describe(&x11->source.status.error, "the X server on display %s is not answering",
                   x11->name);
}

static void update_status(struct x11_source *x11)
{
    struct source_status *status = &x11->source.status;
    const struct x11_capture *display = &x11->display;
    status->online = link_is_up(&display->link) && !display->main.problem;
    status->blanked_by = status->online ? display->saver.cause : NULL;
    if (!display->link.xcb)
        return;
    if (link_is_lost(&display->link)) {
        error_describe(&status->error, "lost the connection to display %s", x11->name);
    } else if (display->link.silent) {
        say_silent(x11);
    } else if (display->main.problem) {
        status->error = display->main.why;
        status->error.cause = display->main.problem;
    } else {
        status->error.text[0] = '\0';
        status->method = display->framebuffer.memory ? "framebuffer"
                                                     : staging_method_name(display->staging.method);
        status->width = display->main.area.width;
        status->height = display->main.area.height;
    }
}

static void try_to_connect(struct x11_source *x11)
{
    struct source *source = &x11->source;
    struct error *why = &source->status.error;
    if (!x11->dial && clock_now_us() >= x11->retry_us) {
        int started = dial_start(&x11->dial, x11->name, why);
        x11->retry_us = clock_now_us() + (started == 0 ? LINK_PATIENCE_US : RETRY_US);
    }
    if (!x11->dial)
        return;
    xcb_connection_t *xcb;
    int screen_number;
    int status = dial_result(x11->dial, &xcb, &screen_number, why);
    if (status == FAULT_PENDING) {
        if (clock_now_us() >= x11->retry_us) {
            say_silent(x11);
            x11->retry_us = INT64_MAX;
        }
        return;
    }
    dial_release(x11->dial);
    x11->dial = NULL;
    /* XCB prints every refusal, so those are repeated less and less often. */
    x11->patience_us = status == FAULT_REFUSED ? 2 * x11->patience_us : RETRY_US;
    if (x11->patience_us > MAX_RETRY_US)
        x11->patience_us = MAX_RETRY_US;
    x11->retry_us = clock_now_us() + x11->patience_us;
    if (status == 0 &&
        link_open(&x11->display.link, xcb, screen_number, source->options.cancel_fd, why) == 0) {
        display_attach(&x11->display, &source->options);
        list_fallbacks(&source->status, &x11->display.link.has);
    }
}

static void poll_display(struct x11_source *x11)
{
    struct x11_capture *display = &x11->display;
    display_take_events(display);
    if (link_revive(&display->link))
        display_doubt_all(display);
    if (!link_is_up(&display->link))
        return;
    if (clock_now_us() >= x11->retry_us) {
        display->main.stale |= display->main.problem != 0;
        x11->retry_us = clock_now_us() + RETRY_US;
    }
    display_update(display, &display->main);
    saver_update(&display->saver, &display->link);
    for (struct target *target = &display->main; target; target = target->next) {
        if (target->closed)
            target_detach(target, &display->link);
        else if (!target->problem && target->repaint.due_us)
            repaint_follow(&target->repaint, &target->changes, &display->link);
        else if (!target->problem)
            changes_sweep(&target->changes, x11->source.options.fps);
    }
    link_flush(&display->link);
}

static void x11_poll(struct source *source)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *display = &x11->display;
    if (!display->link.xcb)
        try_to_connect(x11);
    if (display->link.xcb)
        poll_display(x11);
    display->has_news = false;
    update_status(x11);
    if (display->link.xcb && link_is_lost(&display->link)) {
        display_detach(display);
        x11->retry_us = clock_now_us() + RETRY_US;
    }
}

static struct source_wakeup x11_wakeup(struct source *source)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *display = &x11->display;
    if (!display->link.xcb)
        return (struct source_wakeup){x11->dial ? dial_fd(x11->dial) : -1, x11->retry_us};
    if (display->has_news || link_is_lost(&display->link) || link_holds_events(&display->link))
        return (struct source_wakeup){-1, clock_now_us()};
    struct source_wakeup wakeup = {xcb_get_file_descriptor(display->link.xcb), INT64_MAX};
    /* The answer that ends a silence may have been read along with something else. */
    if (display->link.silent)
        return (struct source_wakeup){wakeup.fd, clock_now_us() + RETRY_US};
    if (display->main.problem && !display->main.closed)
        wakeup.due_us = x11->retry_us;
    if (display->saver.due_us < wakeup.due_us)
        wakeup.due_us = display->saver.due_us;
    for (const struct target *target = &display->main; target; target = target->next) {
        int64_t repaint_us = target->repaint.due_us;
        int64_t due_us = repaint_us ? repaint_us : target->changes.sweep_due_us;
        if (!target->problem && due_us < wakeup.due_us)
            wakeup.due_us = due_us;
    }
    return wakeup;
}

static bool x11_has_news(const struct source *source, uint32_t window)
{
    const struct x11_capture *display = &((const struct x11_source *)source)->display;
    const struct target *target = window ? display_find(display, window) : &display->main;
    if (!target || (target->stale && !target->closed))
        return true;
    if (target->problem)
        return target->untold;
    return target->repaint.due_us ? repaint_is_overdue(&target->repaint)
                                  : tile_set_any(&target->changes.marked);
}

/* For the end of a call that has talked to the server: 0 if the source is still online. */
static int check_online(struct x11_source *x11, struct error *err)
{
    update_status(x11);
    if (x11->display.link.cancelled && !x11->source.status.online)
        return error_set(err, FAULT_CANCELLED, "stopped while waiting for display %s", x11->name);
    return x11->source.status.online ? 0 : source_offline(&x11->source, err);
}

static int x11_grab(struct source *source, uint32_t window, enum grab_mode mode, struct frame *out,
                    struct error *err)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *display = &x11->display;
    if (!link_is_up(&display->link))
        return check_online(x11, err);
    struct target *target = window ? display_find(display, window) : &display->main;
    bool is_new = window && !target;
    if (is_new && !(target = display_follow(display, window)))
        return error_no_memory(err);
    int status = display_grab(display, target, mode, out);
    if (status < 0)
        *err = target->why;
    target->untold &= !target->problem;
    if (is_new && target->closed)
        display_forget(display, window);
    int online = check_online(x11, err);
    if (online < 0 && status > 0)
        tile_set_fill(&target->changes.marked, true);
    if (online < 0)
        display_release(display);
    return online < 0 ? online : status;
}

static int x11_release(struct source *source, struct error *err)
{
    struct x11_source *x11 = (struct x11_source *)source;
    return display_release(&x11->display) < 0 ? check_online(x11, err) : 0;
}

static void x11_forget_window(struct source *source, uint32_t window)
{
    display_forget(&((struct x11_source *)source)->display, window);
}

static void x11_window_key(struct source *source, uint32_t window, char key[WINDOW_KEY_SIZE])
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct link *link = &x11->display.link;
    window_key_get(link, window_key_property(link), window, key);
    update_status(x11);
}

static void x11_cursor(struct source *source, struct cursor *out)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *display = &x11->display;
    int x, y;
    if (pointer_locate(&display->link, &display->main, &x, &y)) {
        if (link_holds_events(&display->link))
            display_take_events(display);
        pointer_update_image(&display->pointer, &display->link, display->main.pointer_taken);
        /* It may have left the window just before its image was read. */
        if (link_holds_events(&display->link))
            display_take_events(display);
        if (display->main.pointer_taken)
            pointer_update_image(&display->pointer, &display->link, true);
        *out = display->pointer.image;
        out->place = rect_moved(out->place, x, y);
    }
    display->has_news |= !link_is_up(&display->link);
}

static int x11_find_monitor(struct source *source, const char *name, struct rect *out,
                            struct error *err)
{
    const struct screen *screen = &((struct x11_source *)source)->display.screen;
    return area_of_monitor(screen->monitors, screen->monitor_count, name, out, err);
}

static int x11_describe(struct source *source, struct screen_layout *layout, struct error *err)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *display = &x11->display;
    link_sync(&display->link);
    display_take_events(display);
    layout->can = (struct abilities){true, !confinement_is_set(&source->options.confinement), true,
                                     true, true};
    int status = 0;
    if (link_is_up(&display->link) && display_update(display, &display->main) == 0)
        status = layout_describe(layout, &display->link, &display->screen, &display->main, err);
    return status < 0 ? status : check_online(x11, err);
}

static void x11_close(struct source *source)
{
    struct x11_source *x11 = (struct x11_source *)source;
    dial_release(x11->dial);
    display_detach(&x11->display);
    display_free(&x11->display);
    free(x11);
}

static const struct source_ops x11_ops = {
    .close = x11_close,
    .wakeup = x11_wakeup,
    .poll = x11_poll,
    .has_news = x11_has_news,
    .grab = x11_grab,
    .release = x11_release,
    .forget_window = x11_forget_window,
    .window_key = x11_window_key,
    .cursor = x11_cursor,
    .find_monitor = x11_find_monitor,
    .describe = x11_describe,
};

static int check_name(const char *name, struct error *err)
{
    if (!name || !*name)
        return error_set(err, FAULT_INVALID, "no display is named: set DISPLAY or give --display");
    char *host;
    int number;
    if (!xcb_parse_display(name, &host, &number, NULL))
        return error_set(err, FAULT_INVALID, "\"%s\" is not a display name, such as :0 or host:1",
                         name);
    free(host);
    return 0;
}

int x11_source_open(struct source **out, const struct source_options *options, struct error *err)
{
    const char *name = options->display ? options->display : getenv("DISPLAY");
    int status = check_name(name, err);
    if (status < 0)
        return status;
    struct x11_source *x11 = calloc(1, sizeof *x11);
    if (!x11)
        return error_no_memory(err);
    x11->source = (struct source){.ops = &x11_ops,
                                  .options = *options,
                                  .status = {.kind = "x11", .method = "none", .live = true}};
    x11->name = name;
    x11->patience_us = RETRY_US;
    x11->display.main.wanted = options->confinement;
    say_silent(x11);

    /* A display that is there is online from the start. */
    x11_poll(&x11->source);
    if (x11->dial) {
        struct pollfd fds[] = {{.fd = dial_fd(x11->dial), .events = POLLIN},
                               {.fd = options->cancel_fd, .events = POLLIN}};
        poll(fds, COUNT_OF(fds), LINK_PATIENCE_US / US_PER_MS);
        x11_poll(&x11->source);
    }
    *out = &x11->source;
    return 0;
}
