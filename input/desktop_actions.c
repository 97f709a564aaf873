#include "input/desktop_actions.h"

#include <signal.h>
#include <stdlib.h>

#include "input/launcher.h"

#define POLL_US (10 * US_PER_MS)
/* A window manager or a compositor says nothing of a request that it will not follow. */
#define REFUSAL_US (2 * US_PER_S)
#define TERMINATE_GRACE_US (2 * US_PER_S)

static int pause_briefly(struct controller *controller, struct error *err)
{
    return controller_pause_until(controller, clock_now_us() + POLL_US, err);
}

/* One window, and the list that it was last seen in. */
struct managed {
    struct controller *controller;
    struct bytes list;
    struct window window;
};

static const struct window *find(const struct bytes *list, uint32_t id)
{
    const struct window *windows = (const struct window *)list->data;
    for (size_t i = 0; i < list->size / sizeof *windows; i++) {
        if (windows[i].id == id)
            return &windows[i];
    }
    return NULL;
}

/* FAULT_NO_WINDOW if it has closed. */
static int look(struct managed *managed, struct error *err)
{
    struct seat *seat = managed->controller->seat;
    bytes_free(&managed->list);
    int status = seat->ops->list_windows(seat, &managed->list, err);
    if (status < 0)
        return status;
    const struct window *window = find(&managed->list, managed->window.id);
    if (!window)
        return error_set(err, FAULT_NO_WINDOW, "window %u has closed, or never was",
                         managed->window.id);
    managed->window = *window;
    return 0;
}

/* A modal dialog takes the focus in its owner's place. */
static bool has_focus(const struct managed *managed)
{
    const struct window *windows = (const struct window *)managed->list.data;
    for (size_t i = 0; i < managed->list.size / sizeof *windows; i++) {
        const struct window *window = windows[i].is_focused ? &windows[i] : NULL;
        for (int depth = 0; window && depth < 8; depth++) {
            if (window->id == managed->window.id)
                return true;
            window = find(&managed->list, window->owner);
        }
    }
    return false;
}

static bool is_in_state(const struct managed *managed, enum window_change change)
{
    const struct window *window = &managed->window;
    switch (change) {
    case WINDOW_FOCUS:
        return !window->is_hidden && has_focus(managed);
    case WINDOW_MINIMISE:
        return window->is_minimised;
    case WINDOW_MAXIMISE:
        return window->is_maximised && !window->is_hidden;
    default:
        return !window->is_hidden && !window->is_maximised && !window->is_fullscreen;
    }
}

static int change_state(struct managed *managed, enum window_change change, struct error *err)
{
    static const char *const verbs[] = {[WINDOW_FOCUS] = "focus",
                                        [WINDOW_MINIMISE] = "minimise",
                                        [WINDOW_MAXIMISE] = "maximise",
                                        [WINDOW_RESTORE] = "restore"};
    struct seat *seat = managed->controller->seat;
    if (change != WINDOW_FOCUS && is_in_state(managed, change))
        return 0;
    int status = seat->ops->change_window(seat, &managed->window, change, err);
    int64_t until_us = clock_now_us() + REFUSAL_US;
    while (status == 0) {
        bool is_last = clock_now_us() > until_us;
        if ((status = look(managed, err)) < 0 || is_in_state(managed, change))
            break;
        if (is_last)
            return error_set(err, FAULT_UNSUPPORTED, "the %s did not %s window %u",
                             seat->ops->place_window ? "window manager" : "compositor",
                             verbs[change], managed->window.id);
        status = pause_briefly(managed->controller, err);
    }
    if (status >= 0 && seat->ops->await_manager)
        status = seat->ops->await_manager(seat, &managed->window, err);
    return status < 0 ? status : look(managed, err);
}

static bool has_new_dialog(const struct managed *managed, const struct bytes *before)
{
    const struct window *windows = (const struct window *)managed->list.data;
    for (size_t i = 0; i < managed->list.size / sizeof *windows; i++) {
        const struct window *window = &windows[i];
        bool is_related = window->owner == managed->window.id ||
                          (window->pid && window->pid == managed->window.pid);
        if (is_related && !window->is_popup && !window->is_hidden && !find(before, window->id))
            return true;
    }
    return false;
}

/* A program may answer with a question, such as whether to save. */
static int close_window(struct managed *managed, struct error *err)
{
    struct seat *seat = managed->controller->seat;
    struct bytes before = managed->list;
    managed->list = (struct bytes){0};
    int64_t until_us = clock_now_us() + PROGRAM_TIMEOUT_US;
    int status = seat->ops->change_window(seat, &managed->window, WINDOW_CLOSE, err);
    while (status == 0 && (status = look(managed, err)) == 0 && !has_new_dialog(managed, &before))
        status = clock_now_us() < until_us
                     ? pause_briefly(managed->controller, err)
                     : error_set(err, FAULT_TIMEOUT,
                                 "window %u is still open: its program is busy, or is asking "
                                 "something",
                                 managed->window.id);
    bytes_free(&before);
    /* A window manager keeps the focus from a dialog that nobody has clicked for. */
    if (status == 0)
        change_state(managed, WINDOW_FOCUS, &(struct error){0});
    return status == FAULT_NO_WINDOW ? 0 : status;
}

static int place(struct managed *managed, struct rect given, struct error *err)
{
    struct seat *seat = managed->controller->seat;
    const struct window *window = &managed->window;
    if (!seat->ops->place_window)
        return error_set(err, FAULT_UNSUPPORTED, "on Wayland, only the compositor places windows");
    bool is_fixed = window->is_minimised || window->is_maximised || window->is_fullscreen;
    int status = is_fixed ? change_state(managed, WINDOW_RESTORE, err) : 0;
    if (status == 0)
        status = seat->ops->place_window(seat, window, given, err);
    return status < 0 ? status : look(managed, err);
}

static int manage_window(struct controller *controller, const struct action *action,
                         struct error *err)
{
    if (!controller->seat->ops->list_windows)
        return error_set(err, FAULT_UNSUPPORTED, "this desktop lets no program manage its windows");
    struct managed managed = {controller, .window.id = action->window};
    const struct rect none = {PLACEMENT_KEEP, PLACEMENT_KEEP, PLACEMENT_KEEP, PLACEMENT_KEEP};
    int status = look(&managed, err);
    if (status == 0 && !rect_equal(action->placement, none))
        status = place(&managed, action->placement, err);
    if (status == 0 && action->change == WINDOW_CLOSE)
        status = close_window(&managed, err);
    else if (status == 0 && action->change != WINDOW_UNCHANGED)
        status = change_state(&managed, action->change, err);
    bytes_free(&managed.list);
    return status;
}

static int terminate(struct controller *controller, pid_t pid, struct error *err)
{
    struct launcher *launcher = controller->options->launcher;
    int64_t began_us = clock_now_us();
    int status = launcher_signal(launcher, pid, SIGTERM, err);
    if (status > 0) /* a stopped program would not get it */
        status = launcher_signal(launcher, pid, SIGCONT, err);
    while (status > 0 && (status = pause_briefly(controller, err)) == 0) {
        int64_t waited_us = clock_now_us() - began_us;
        status = launcher_signal(launcher, pid, waited_us > TERMINATE_GRACE_US ? SIGKILL : 0, err);
        if (status > 0 && waited_us > PROGRAM_TIMEOUT_US)
            return error_set(err, FAULT_TIMEOUT, "program %d has not ended", pid);
    }
    return status;
}

bool is_desktop_action(const struct action *action)
{
    return action->kind == ACTION_WINDOW || action->kind == ACTION_RESIZE ||
           action->kind == ACTION_LAUNCH || action->kind == ACTION_TERMINATE;
}

int execute_desktop_action(struct controller *controller, const struct action *action,
                           struct progress *progress, struct error *err)
{
    struct seat *seat = controller->seat;
    struct launcher *launcher = controller->options->launcher;
    if (action->kind == ACTION_WINDOW)
        return manage_window(controller, action, err);
    if (action->kind == ACTION_RESIZE && !seat->ops->resize)
        return error_set(err, FAULT_UNSUPPORTED, "only an X screen can be resized");
    if (action->kind == ACTION_RESIZE)
        return seat->ops->resize(seat, action->placement.width, action->placement.height, err);
    if (!launcher)
        return error_set(err, FAULT_FORBIDDEN, "the server was not started with --allow-launch");
    if (action->kind == ACTION_TERMINATE)
        return terminate(controller, action->pid, err);
    return launcher_start(launcher, action->command, &progress->launched, err);
}
