#include "input/controller.h"

#include <math.h>
#include <sys/eventfd.h>

#include "capture/programs/procfs.h"

#define DOUBLE_CLICK_US (400 * US_PER_MS) /* the default of GTK and Qt */

struct press_times {
    int frame_ms; /* from a program's handling of a press until its next frame has begun */
    int limit_ms;
};

/* A button that repeats starts to after 250 ms in Chromium, and after 500 in GTK. GTK 4 can sleep
 * for a frame and a half before it begins the next. */
static const struct press_times earlier_press = {FRAME_MS, 100}, last_press = {FRAME_MS, 200},
                                gtk_4_press = {2 * FRAME_MS, 400};

/* The least time from an event of one kind to the next of another. Chromium takes presses with one
 * timestamp for one click, and a compositor may hold a click for a moment before it passes it on.
 */
static const int gaps_ms[EVENT_KIND_COUNT][EVENT_KIND_COUNT] = {
    [EVENT_MOVE] = {[EVENT_BUTTON] = 10, [EVENT_WHEEL] = 10},
    [EVENT_BUTTON] = {[EVENT_MOVE] = 10, [EVENT_BUTTON] = 10, [EVENT_WHEEL] = 10, [EVENT_KEY] = 30},
    [EVENT_WHEEL] = {[EVENT_MOVE] = 10, [EVENT_BUTTON] = 10, [EVENT_KEY] = 30},
    [EVENT_KEY] = {[EVENT_BUTTON] = 10, [EVENT_WHEEL] = 10},
};

int controller_pause_until(struct controller *controller, int64_t until_us, struct error *err)
{
    for (;;) {
        eventfd_read(controller->options->wake_fd, &(eventfd_t){0});
        if (*controller->options->stopping)
            return error_set(err, FAULT_CANCELLED, "the server is stopping");
        if (clock_now_us() >= until_us)
            return 0;
        int status = controller->seat->ops->idle(controller->seat, until_us, err);
        if (status < 0)
            return status;
    }
}

/* Comes before an event. */
static int pace(struct controller *controller, enum event_kind next, struct error *err)
{
    int64_t until_us = 0;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
        until_us = later_us(until_us, controller->taken_us[kind] + gaps_ms[kind][next] * US_PER_MS);
    return controller_pause_until(controller, until_us, err);
}

/* Comes after it, and does nothing but pass on the `status` of one that has failed. */
static int commit(struct controller *controller, enum event_kind kind, int status,
                  struct error *err)
{
    if (status < 0)
        return status;
    status = controller->seat->ops->commit(controller->seat, err);
    controller->taken_us[kind] = clock_now_us();
    return status;
}

int controller_await_programs(struct controller *controller, int64_t timeout_us, struct error *err)
{
    struct seat *seat = controller->seat;
    return seat->ops->await_programs(seat, clock_now_us() + timeout_us, err);
}

void controller_watch_threads(struct controller *controller)
{
    thread_watch_find_programs(&controller->threads, controller->options->display);
}

int controller_await_threads(struct controller *controller, int64_t work_us, int64_t until_us,
                             struct error *err)
{
    int status = 0;
    thread_watch_begin(&controller->threads, work_us);
    while (status == 0 && thread_watch_is_busy(&controller->threads)) {
        if (clock_now_us() >= until_us)
            return error_set(err, FAULT_TIMEOUT, "a program is too slow to follow its input");
        status = controller_pause_until(controller, clock_now_us() + THREADS_POLL_US, err);
    }
    return status;
}

static int find_hold(const struct controller *controller, struct hold wanted)
{
    for (int i = 0; i < controller->hold_count; i++) {
        const struct hold *hold = &controller->holds[i];
        if (hold->button == wanted.button && hold->keysym == wanted.keysym)
            return i;
    }
    return -1;
}

static int press_and_note(struct controller *controller, struct hold hold, enum key_mode mode,
                          struct error *err)
{
    struct seat *seat = controller->seat;
    int index = find_hold(controller, hold);
    if (index >= 0 && hold.until_us)
        controller->holds[index] = hold;
    if (index >= 0)
        return 0;
    if (controller->hold_count == HOLDS_MAX)
        return error_set(err, FAULT_BUSY, "%d keys and buttons are down already", HOLDS_MAX);
    controller->holds[controller->hold_count++] = hold;
    if (hold.keysym)
        return seat->ops->press(seat, hold.keysym, mode, err);
    controller->press_sent_us = clock_now_us();
    return seat->ops->button(seat, hold.button, true, err);
}

static int release_and_forget(struct controller *controller, int index, struct error *err)
{
    struct seat *seat = controller->seat;
    struct hold hold = controller->holds[index];
    controller->hold_count--;
    for (int i = index; i < controller->hold_count; i++)
        controller->holds[i] = controller->holds[i + 1];
    return hold.keysym ? seat->ops->release(seat, hold.keysym, err)
                       : seat->ops->button(seat, hold.button, false, err);
}

int controller_move(struct controller *controller, struct point to, struct error *err)
{
    struct seat *seat = controller->seat;
    bool stays = to.x == controller->pointer.x && to.y == controller->pointer.y;
    int status = stays ? 0 : pace(controller, EVENT_MOVE, err);
    if (status < 0 ||
        (status = seat->ops->move(seat, (int)lround(to.x), (int)lround(to.y), err)) < 0)
        return status;
    controller->pointer = to;
    return stays ? seat->ops->commit(seat, err) : commit(controller, EVENT_MOVE, 0, err);
}

int controller_press(struct controller *controller, struct hold hold, enum key_mode mode,
                     struct error *err)
{
    enum event_kind kind = hold.keysym ? EVENT_KEY : EVENT_BUTTON;
    int status = pace(controller, kind, err);
    if (status == 0)
        status = press_and_note(controller, hold, mode, err);
    return commit(controller, kind, status, err);
}

int controller_release(struct controller *controller, struct hold hold, struct error *err)
{
    int index = find_hold(controller, hold);
    if (index < 0)
        return 0;
    enum event_kind kind = hold.keysym ? EVENT_KEY : EVENT_BUTTON;
    int status = pace(controller, kind, err);
    return status < 0 ? status
                      : commit(controller, kind, release_and_forget(controller, index, err), err);
}

int controller_release_above(struct controller *controller, int count, struct error *err)
{
    int status = 0;
    while (controller->hold_count > count && status == 0)
        status = controller_release(controller, controller->holds[controller->hold_count - 1], err);
    return status;
}

static bool is_running(pid_t pid)
{
    struct process_stat stat;
    return pid && procfs_stat(pid, &stat) && stat.is_runnable;
}

/* A program may ask X about the buttons in the frame after a press. GTK 4 does so once its layout
 * has changed, and drops the click if it finds the button up before it has read the release. */
int controller_hold_click(struct controller *controller, bool is_last, struct error *err)
{
    struct seat *seat = controller->seat;
    pid_t pid = seat->ops->pointed_process(seat);
    struct press_times times = !is_last                                 ? earlier_press
                               : procfs_has_library(pid, "libgtk-4.so") ? gtk_4_press
                                                                        : last_press;
    int64_t until_us = controller->press_sent_us + times.limit_ms * US_PER_MS;
    int status = seat->ops->await_programs(seat, until_us, err);
    if (status == 0)
        status =
            controller_pause_until(controller, clock_now_us() + times.frame_ms * US_PER_MS, err);
    while (status == 0 && is_running(pid) && clock_now_us() < until_us)
        status = controller_pause_until(controller, clock_now_us() + THREADS_POLL_US, err);
    if (status == 0)
        status = seat->ops->await_programs(seat, until_us, err);
    /* One that has stopped will find the press and the release together. */
    return status == FAULT_TIMEOUT ? 0 : status;
}

int controller_click_again(struct controller *controller, enum button button, struct error *err)
{
    struct seat *seat = controller->seat;
    int64_t until_us = controller->press_sent_us + DOUBLE_CLICK_US;
    int status = pace(controller, EVENT_BUTTON, err);
    /* Only presses are timed, so no time is lost waiting for the display to take the release. */
    if (status < 0 || (status = seat->ops->button(seat, button, false, err)) < 0)
        return status;
    controller->taken_us[EVENT_BUTTON] = clock_now_us();
    if ((status = pace(controller, EVENT_BUTTON, err)) == 0 && clock_now_us() < until_us) {
        controller->press_sent_us = clock_now_us();
        status = commit(controller, EVENT_BUTTON, seat->ops->button(seat, button, true, err), err);
    }
    /* The display stamps a press at some moment between our sending it and its reply. */
    if (status == 0 && clock_now_us() >= until_us)
        return error_set(err, FAULT_TIMEOUT,
                         "the display is too slow for clicks that count as one");
    return status;
}

int controller_scroll(struct controller *controller, int dx, int dy, struct error *err)
{
    int status = pace(controller, EVENT_WHEEL, err);
    if (status == 0)
        status = controller->seat->ops->scroll(controller->seat, dx, dy, err);
    return commit(controller, EVENT_WHEEL, status, err);
}

/* The press and the release go out together, so that no delay of ours can make the key repeat. */
int controller_tap(struct controller *controller, uint32_t keysym, struct error *err)
{
    int held_before = controller->hold_count;
    int status = pace(controller, EVENT_KEY, err);
    if (status == 0)
        status = press_and_note(controller, (struct hold){.keysym = keysym}, KEY_AS_PRESSED, err);
    if (status == 0 && controller->hold_count > held_before)
        status = release_and_forget(controller, held_before, err);
    return commit(controller, EVENT_KEY, status, err);
}

int controller_type(struct controller *controller, const uint32_t *keysyms, size_t count,
                    struct error *err)
{
    int status = pace(controller, EVENT_KEY, err);
    if (status == 0)
        status = controller->seat->ops->type(controller->seat, keysyms, count, err);
    return commit(controller, EVENT_KEY, status, err);
}

int64_t controller_expire(struct controller *controller, int64_t time_us)
{
    int64_t next_us = INT64_MAX;
    for (int i = controller->hold_count; i-- > 0;) {
        if (controller->holds[i].until_us <= time_us)
            release_and_forget(controller, i, &(struct error){0});
        else if (controller->holds[i].until_us < next_us)
            next_us = controller->holds[i].until_us;
    }
    return next_us;
}
