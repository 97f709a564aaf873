#include "input/wayland/line.h"

#include <linux/input-event-codes.h>
#include <poll.h>
#include <unistd.h>

#include "input/x11/windows.h"

#define PIECE_BYTES ((size_t)64 << 10)
#define EVENTS_AT_ONCE 16
#define RECEIVING_US (10 * US_PER_S)
#define READING_S 10
#define READING_POLL_US (10 * US_PER_MS)
#define SAME_KEY_US (3 * US_PER_MS)

int line_serve_either(struct line *line, int64_t until_us, int first, int second, struct error *err)
{
    struct compositor *compositor = &line->compositor;
    if (compositor->display)
        compositor_flush(compositor);
    struct pollfd fds[4 + DELIVERIES_MAX] = {
        {first, POLLIN},
        {line->options->abandon_fd, POLLIN},
        {compositor_fd(compositor), compositor->is_socket_full ? POLLIN | POLLOUT : POLLIN},
        {second, POLLIN}};
    until_us = earlier_us(until_us, deliveries_list(&line->deliveries, fds + 4));
    poll(fds, COUNT_OF(fds), clock_ms_until(until_us));
    if (fds[1].revents)
        return error_set(err, FAULT_CANCELLED, "the server is stopping");
    int status = compositor->display ? compositor_dispatch(compositor, err) : 0;
    deliveries_advance(&line->deliveries);
    return status < 0 ? status : fds[0].revents != 0;
}

int line_pause(struct line *line, int64_t until_us, struct error *err)
{
    int status = 0;
    while (status == 0 && !*line->options->stopping && clock_now_us() < until_us)
        status = line_serve(line, until_us, -1, err);
    return *line->options->stopping ? error_set(err, FAULT_CANCELLED, "the server is stopping")
                                    : status;
}

static int pace(struct line *line, struct error *err)
{
    if (++line->events < EVENTS_AT_ONCE)
        return 0;
    line->events = 0;
    int status = line->compositor.display ? line_sync(line, err) : 0;
    if (status == 0 && (status = line_sync_xwayland(line, err)) == 0)
        status = line_pause(line, line->rested_us + EVENTS_AT_ONCE * US_PER_MS, err);
    line->rested_us = clock_now_us();
    return status;
}

int line_pace(struct line *line, struct error *err)
{
    line->backlog.count = 0; /* the focus may move away from a program that hangs */
    return pace(line, err);
}

static int await_readers(struct line *line, struct error *err)
{
    struct backlog before = line->backlog;
    line->backlog = backlog_measure(compositor_fd(&line->compositor));
    uint32_t late = backlog_find_grown(&line->backlog, &before);
    int64_t until_us = clock_now_us() + READING_S * US_PER_S;
    while (backlog_bytes_of(&line->backlog, late)) {
        if (clock_now_us() >= until_us)
            return error_set(err, FAULT_TIMEOUT, "the program has not read its input for %d s",
                             READING_S);
        int status = line_pause(line, clock_now_us() + READING_POLL_US, err);
        if (status < 0)
            return status;
        line->backlog = backlog_measure(compositor_fd(&line->compositor));
    }
    return 0;
}

int line_pace_series(struct line *line, size_t index, struct error *err)
{
    int status = pace(line, err);
    return status == 0 && index % EVENTS_AT_ONCE == 0 ? await_readers(line, err) : status;
}

bool line_repeats_key(struct line *line, uint32_t key)
{
    bool repeats = key == line->last_key;
    line->last_key = key;
    return repeats;
}

int line_part_same_keys(struct line *line, struct error *err)
{
    int status = line_sync_xwayland(line, err);
    return status < 0 ? status : line_pause(line, clock_now_us() + SAME_KEY_US, err);
}

static bool line_has_xwayland(struct line *line)
{
    return xwayland_is_running(&line->xwayland, line->options, compositor_fd(&line->compositor));
}

int line_sync_xwayland(struct line *line, struct error *err)
{
    if (!line_has_xwayland(line))
        return 0;
    /* The compositor may have answered us before it wrote to Xwayland, but not twice. */
    int status = line_sync(line, err);
    return status < 0 ? status : xwayland_sync(&line->xwayland, err);
}

bool line_points_at_x11(struct line *line)
{
    return line_has_xwayland(line) && window_under_pointer(&line->xwayland.x11.conn);
}

void line_await_drop(struct line *line)
{
    if (line_has_xwayland(line))
        await_end_of_drag(&line->xwayland.x11);
}

void line_free(struct line *line)
{
    deliveries_free(&line->deliveries);
    x11_connection_close(&line->xwayland.x11.conn);
}

int line_sync(struct line *line, struct error *err)
{
    struct compositor *compositor = &line->compositor;
    if (compositor_is_ready(compositor))
        compositor_ping(compositor);
    int status = 0;
    for (int64_t due_us; status == 0 && compositor->ping;) {
        if ((status = compositor_watch(compositor, &due_us, err)) == 0)
            status = line_serve(line, due_us, -1, err);
    }
    return status;
}

int line_receive(struct line *line, int fd, struct bytes *out, struct error *err)
{
    int64_t last_us = clock_now_us() + RECEIVING_US,
            due_us = clock_now_us() + COMPOSITOR_PATIENCE_US;
    int status = 0;
    while (status == 0 && (status = bytes_reserve(out, PIECE_BYTES, err)) == 0) {
        status = line_serve(line, due_us, fd, err);
        ssize_t size = status > 0 ? read(fd, out->data + out->size, PIECE_BYTES) : -1;
        status = min_int(status, 0);
        if (size == 0)
            break;
        if (size > 0) {
            out->size += (size_t)size;
            due_us = earlier_us(clock_now_us() + COMPOSITOR_PATIENCE_US, last_us);
        }
        if (out->size > (size_t)CLIPBOARD_MAX_MB << 20)
            status = error_set(err, FAULT_BODY_TOO_LARGE,
                               "the clipboard is over the limit of %d MB", CLIPBOARD_MAX_MB);
        else if (clock_now_us() >= due_us)
            status = error_set(err, FAULT_TIMEOUT,
                               "the program that owns the clipboard does not answer");
    }
    close(fd);
    return status;
}

int button_code(enum button button)
{
    static const int codes[BUTTON_COUNT] = {[BUTTON_LEFT] = BTN_LEFT,
                                            [BUTTON_MIDDLE] = BTN_MIDDLE,
                                            [BUTTON_RIGHT] = BTN_RIGHT,
                                            [BUTTON_BACK] = BTN_SIDE,
                                            [BUTTON_FORWARD] = BTN_EXTRA};
    return codes[button];
}
