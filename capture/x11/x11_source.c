/* The X11 source: it keeps a display connected, and says why when there is no picture. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "capture/backend.h"

#include "capture/x11/capture.h"
#include "capture/x11/connector.h"
#include "capture/x11/window_facts.h"
#include "capture/x11/windows.h"

#define RETRY_US (250 * US_PER_MS)
#define MAX_RETRY_US (16 * US_PER_S)

struct x11_source {
    struct source source;

    struct x11_capture capture;
    struct connector *connector; /* the attempt to connect that is under way */
    int64_t retry_us;            /* when to try again for a connection, or for a picture */
    int64_t backoff_us;          /* between attempts to connect */
    bool has_warned_of_titles;
};

static void list_fallbacks(struct source_status *status, const struct x11_extensions *has)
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

static void describe_silence(struct x11_source *x11)
{
    error_describe(&x11->source.status.error, "the X server on display %s is not answering",
                   x11->source.display.name);
}

static void update_status(struct x11_source *x11)
{
    struct source_status *status = &x11->source.status;
    const struct x11_capture *capture = &x11->capture;
    status->online = x11_is_up(&capture->conn) && !capture->main.problem;
    status->blanked_by = status->online ? capture->saver.cause : NULL;
    status->windows_changed_us = capture->main.wanted.window ? 0 : capture->windows_changed_us;
    if (!capture->conn.xcb)
        return;
    if (x11_is_lost(&capture->conn)) {
        error_describe(&status->error, "lost the connection to display %s",
                       x11->source.display.name);
    } else if (capture->conn.silent) {
        describe_silence(x11);
    } else if (capture->main.problem) {
        status->error = capture->main.why;
        status->error.cause = capture->main.problem;
    } else {
        status->error.text[0] = '\0';
        status->method =
            capture->framebuffer.memory ? "framebuffer" : grab_method_name(capture->buffer.method);
        status->width = capture->main.area.width;
        status->height = capture->main.area.height;
        x11->source.monitors = capture->screen.monitors;
        x11->source.monitor_count = capture->main.wanted.window ? 0 : capture->screen.monitor_count;
        x11->source.area = capture->main.place;
    }
}

static void try_to_connect(struct x11_source *x11)
{
    struct source *source = &x11->source;
    struct error *why = &source->status.error;
    if (!x11->connector && clock_now_us() >= x11->retry_us) {
        int started = connector_start(&x11->connector, x11->source.display.name, why);
        x11->retry_us = clock_now_us() + (started == 0 ? X11_TIMEOUT_US : RETRY_US);
    }
    if (!x11->connector)
        return;
    xcb_connection_t *xcb;
    int screen_number;
    int status = connector_result(x11->connector, &xcb, &screen_number, why);
    if (status == FAULT_PENDING) {
        if (clock_now_us() >= x11->retry_us) {
            describe_silence(x11);
            x11->retry_us = INT64_MAX;
        }
        return;
    }
    connector_release(x11->connector);
    x11->connector = NULL;
    /* XCB prints every refusal, so those are repeated less and less often. */
    x11->backoff_us =
        status == FAULT_REFUSED ? earlier_us(2 * x11->backoff_us, MAX_RETRY_US) : RETRY_US;
    x11->retry_us = clock_now_us() + x11->backoff_us;
    if (status == 0 && x11_connection_open(&x11->capture.conn, xcb, screen_number,
                                           source->options.cancel_fd, why) == 0) {
        capture_attach(&x11->capture, &source->options);
        list_fallbacks(&source->status, &x11->capture.conn.has);
    }
}

static void poll_display(struct x11_source *x11)
{
    struct x11_capture *capture = &x11->capture;
    capture_take_events(capture);
    if (x11_has_recovered(&capture->conn))
        capture_invalidate(capture);
    if (!x11_is_up(&capture->conn))
        return;
    if (clock_now_us() >= x11->retry_us) {
        capture->main.stale |= capture->main.problem != 0;
        x11->retry_us = clock_now_us() + RETRY_US;
    }
    capture_update(capture, &capture->main);
    saver_update(&capture->saver, &capture->conn);
    for (struct capture_target *target = &capture->main; target; target = target->next) {
        if (target->closed)
            target_detach(target, &capture->conn);
        else if (!target->problem && target->repaint.due_us)
            repaint_follow(&target->repaint, &target->changes, &capture->conn);
        else if (!target->problem)
            changes_sweep(&target->changes, x11->source.options.fps);
    }
    x11_flush(&capture->conn);
}

static void x11_poll(struct source *source)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *capture = &x11->capture;
    if (!capture->conn.xcb)
        try_to_connect(x11);
    if (capture->conn.xcb)
        poll_display(x11);
    capture->has_changes = false;
    update_status(x11);
    if (capture->conn.xcb && x11_is_lost(&capture->conn)) {
        capture_detach(capture);
        x11->retry_us = clock_now_us() + RETRY_US;
    }
}

static struct source_wakeup x11_wakeup(struct source *source)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *capture = &x11->capture;
    if (!capture->conn.xcb)
        return (struct source_wakeup){x11->connector ? connector_fd(x11->connector) : -1,
                                      x11->retry_us};
    if (capture->has_changes || x11_is_lost(&capture->conn) || x11_holds_events(&capture->conn))
        return (struct source_wakeup){-1, clock_now_us()};
    struct source_wakeup wakeup = {xcb_get_file_descriptor(capture->conn.xcb), INT64_MAX};
    /* The answer that ends a silence may have been read along with something else. */
    if (capture->conn.silent)
        return (struct source_wakeup){wakeup.fd, clock_now_us() + RETRY_US};
    if (capture->main.problem && !capture->main.closed)
        wakeup.due_us = x11->retry_us;
    wakeup.due_us = earlier_us(wakeup.due_us, capture->saver.due_us);
    for (const struct capture_target *target = &capture->main; target; target = target->next) {
        int64_t repaint_us = target->repaint.due_us;
        int64_t due_us = repaint_us ? repaint_us : target->changes.sweep_due_us;
        if (!target->problem && due_us < wakeup.due_us)
            wakeup.due_us = due_us;
    }
    return wakeup;
}

static bool x11_has_changes(const struct source *source, uint32_t window)
{
    const struct x11_capture *capture = &((const struct x11_source *)source)->capture;
    const struct capture_target *target = window ? capture_find(capture, window) : &capture->main;
    if (!target || (target->stale && !target->closed))
        return true;
    if (target->problem)
        return target->unreported;
    return target->repaint.due_us ? repaint_is_overdue(&target->repaint)
                                  : tile_set_any(&target->changes.marked);
}

/* For the end of a call that has talked to the server: 0 if the source is still online. */
static int check_online(struct x11_source *x11, struct error *err)
{
    update_status(x11);
    if (x11->capture.conn.cancelled && !x11->source.status.online)
        return error_set(err, FAULT_CANCELLED, "stopped while waiting for display %s",
                         x11->source.display.name);
    return x11->source.status.online ? 0 : source_offline(&x11->source, err);
}

static int x11_grab(struct source *source, uint32_t window, enum grab_mode mode, struct frame *out,
                    struct error *err)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *capture = &x11->capture;
    if (!x11_is_up(&capture->conn))
        return check_online(x11, err);
    struct capture_target *target = window ? capture_find(capture, window) : &capture->main;
    bool is_new = window && !target;
    if (is_new && !(target = capture_follow(capture, window)))
        return error_no_memory(err);
    int status = capture_grab(capture, target, mode, out);
    if (status < 0)
        *err = target->why;
    target->unreported &= !target->problem;
    if (is_new && target->closed)
        capture_forget(capture, window);
    int online = check_online(x11, err);
    if (online < 0 && status > 0)
        tile_set_fill(&target->changes.marked, true);
    if (online < 0)
        capture_release(capture);
    return online < 0 ? online : status;
}

static int x11_release(struct source *source, struct error *err)
{
    struct x11_source *x11 = (struct x11_source *)source;
    return capture_release(&x11->capture) < 0 ? check_online(x11, err) : 0;
}

static void x11_forget_window(struct source *source, uint32_t window)
{
    capture_forget(&((struct x11_source *)source)->capture, window);
}

static void x11_window_key(struct source *source, uint32_t window, char key[WINDOW_KEY_SIZE])
{
    struct x11_source *x11 = (struct x11_source *)source;
    window_key_get(&x11->capture.conn, window, key);
    update_status(x11);
}

static void x11_cursor(struct source *source, struct cursor *out)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *capture = &x11->capture;
    int x, y;
    if (pointer_locate(&capture->conn, &capture->main, &x, &y)) {
        if (x11_holds_events(&capture->conn))
            capture_take_events(capture);
        pointer_update_image(&capture->pointer, &capture->conn, capture->main.pointer_taken);
        /* It may have left the window just before its image was read. */
        if (x11_holds_events(&capture->conn))
            capture_take_events(capture);
        if (capture->main.pointer_taken)
            pointer_update_image(&capture->pointer, &capture->conn, true);
        *out = capture->pointer.image;
        out->place = rect_moved(out->place, x, y);
    }
    capture->has_changes |= !x11_is_up(&capture->conn);
}

/* Takes in all that has happened until now. Returns whether the screen then has a picture. */
static bool catch_up(struct x11_capture *capture)
{
    if (!x11_is_up(&capture->conn))
        return false;
    x11_sync(&capture->conn);
    capture_take_events(capture);
    return x11_is_up(&capture->conn) && capture_update(capture, &capture->main) == 0;
}

static int x11_locate(struct source *source, uint32_t window, struct rect *place, struct error *err)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_capture *capture = &x11->capture;
    int status = 0;
    if (catch_up(capture) && window != SOURCE_ROOT) {
        struct capture_target unknown = {.wanted.window = window},
                              *target = capture_find(capture, window);
        status =
            target_locate(target ? target : &unknown, &capture->conn, &capture->screen, place, err);
    } else {
        *place = (struct rect){0, 0, capture->main.place.width, capture->main.place.height};
    }
    int online = check_online(x11, err);
    return online < 0 ? online : status;
}

static int x11_describe(struct source *source, struct screen_layout *layout, struct error *err)
{
    struct x11_source *x11 = (struct x11_source *)source;
    struct x11_connection *conn = &x11->capture.conn;
    const struct capture_target *shown = &x11->capture.main;
    if (!catch_up(&x11->capture))
        return check_online(x11, err);
    bool is_confined = confinement_is_set(&shown->wanted);
    layout->can = (struct abilities){true, !is_confined, true, true, true};
    if (!is_confined)
        screen_describe_range(&x11->capture.screen, conn, layout);
    int x, y;
    if ((layout->has_pointer = pointer_locate(conn, shown, &x, &y))) {
        layout->pointer_x = x;
        layout->pointer_y = y;
    }
    struct window_list list = {.includes_hidden = !is_confined};
    int status = window_list(conn, shown->wanted.window, &list, err);
    window_list_describe(&list, shown->place, is_confined, layout);
    if (list.title_error.text[0] && !x11->has_warned_of_titles) {
        log_to(source->options.log,
               "warning: COMPOUND_TEXT cannot be read, so such titles are empty: %s",
               list.title_error.text);
        x11->has_warned_of_titles = true;
    }
    return status < 0 ? status : check_online(x11, err);
}

static void x11_close(struct source *source)
{
    struct x11_source *x11 = (struct x11_source *)source;
    connector_release(x11->connector);
    capture_detach(&x11->capture);
    capture_free(&x11->capture);
    free(x11);
}

static const struct source_ops x11_ops = {
    .close = x11_close,
    .wakeup = x11_wakeup,
    .poll = x11_poll,
    .has_changes = x11_has_changes,
    .grab = x11_grab,
    .release = x11_release,
    .locate = x11_locate,
    .forget_window = x11_forget_window,
    .window_key = x11_window_key,
    .cursor = x11_cursor,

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
    int status = check_name(options->display, err);
    if (status < 0)
        return status;
    struct x11_source *x11 = calloc(1, sizeof *x11);
    if (!x11)
        return error_no_memory(err);
    x11->source = (struct source){.ops = &x11_ops,
                                  .options = *options,
                                  .status = {.kind = "x11", .method = "none", .live = true},
                                  .display = {DISPLAY_X11, options->display}};
    x11->backoff_us = RETRY_US;
    x11->capture.main.wanted = options->confinement;
    describe_silence(x11);

    /* A display that is there is online from the start. */
    x11_poll(&x11->source);
    if (x11->connector) {
        struct pollfd fds[] = {{.fd = connector_fd(x11->connector), .events = POLLIN},
                               {.fd = options->cancel_fd, .events = POLLIN}};
        poll(fds, COUNT_OF(fds), X11_TIMEOUT_US / US_PER_MS);
        x11_poll(&x11->source);
    }
    *out = &x11->source;
    return 0;
}
