#include "input/executor.h"

#include "input/desktop_actions.h"
#include "input/drag.h"

#define CHORD_HOLD_MS 20
#define MENU_WORK_US (500 * US_PER_MS) /* of processor time; longer work is some other job */
#define MENU_FRAMES 4
#define CLICKS_APART_US (520 * US_PER_MS) /* past that of any toolkit */
#define REDRAW_US (50 * US_PER_MS)
#define WHILE_BATCH_RUNS INT64_MAX

static int pause_for(struct controller *controller, int ms, struct error *err)
{
    return controller_pause_until(controller, clock_now_us() + ms * US_PER_MS, err);
}

/* What earlier batches have left held runs out meanwhile. */
static int wait_for(struct controller *controller, int ms, struct error *err)
{
    int64_t until_us = clock_now_us() + ms * US_PER_MS, next_us;
    int status;
    do {
        next_us = controller_expire(controller, clock_now_us());
        status = controller_pause_until(controller, next_us < until_us ? next_us : until_us, err);
    } while (status == 0 && next_us < until_us);
    return status;
}

/* `hold` is zeroed if the same action releases them. */
static int press_keys(struct controller *controller, const uint32_t *keysyms, int count,
                      struct hold hold, enum key_mode mode, struct error *err)
{
    int status = 0;
    for (int i = 0; i < count && status == 0; i++) {
        hold.keysym = keysyms[i];
        status = controller_press(controller, hold, mode, err);
    }
    return status;
}

/* It leaves the last release to the caller. */
static int click(struct controller *controller, const struct action *action, struct error *err)
{
    int status = controller_press(controller, (struct hold){action->button}, KEY_EXACT, err);
    for (int i = 1; i < action->count && status == 0; i++) {
        if ((status = controller_hold_click(controller, false, err)) == 0)
            status = controller_click_again(controller, action->button, err);
    }
    return status < 0 ? status : controller_hold_click(controller, true, err);
}

/* A click, a drag or a scroll. What was down before it stays down, but for its own button. */
static int execute_pointer_action(struct controller *controller, const struct action *action,
                                  struct error *err)
{
    const struct chord *keys = &action->keys;
    struct hold button = {.button = action->button};
    int status = controller_release(controller, button, err), held_before = controller->hold_count;
    if (status == 0)
        status = press_keys(controller, keys->keysyms, keys->count, (struct hold){0},
                            KEY_AS_PRESSED, err);
    if (status < 0)
        return status;
    if (action->kind == ACTION_DRAG)
        status = drag_along(controller, action, err);
    else if (action->kind == ACTION_SCROLL)
        status = controller_scroll(controller, action->dx, action->dy, err);
    else
        status = click(controller, action, err);
    return status < 0 ? status : controller_release_above(controller, held_before, err);
}

static int tap_chord(struct controller *controller, const struct chord *chord, struct error *err)
{
    int last = chord->count - 1;
    int status = controller_release(controller, (struct hold){.keysym = chord->keysyms[last]}, err);
    int held_before = controller->hold_count;
    if (status == 0)
        status =
            press_keys(controller, chord->keysyms, last, (struct hold){0}, KEY_AS_PRESSED, err);
    if (status == 0)
        status = controller_tap(controller, chord->keysyms[last], err);
    /* A window manager that is given Alt+Tab must still find Alt down. */
    if (status == 0 && last > 0)
        status = pause_for(controller, CHORD_HOLD_MS, err);
    return status < 0 ? status : controller_release_above(controller, held_before, err);
}

static int execute_down(struct controller *controller, const struct action *action, int lease_ms,
                        struct error *err)
{
    struct hold hold = {action->button, .lease_ms = lease_ms, .until_us = WHILE_BATCH_RUNS};
    if (action->button)
        return controller_press(controller, hold, KEY_EXACT, err);
    return press_keys(controller, action->keys.keysyms, action->keys.count, hold,
                      action->keys.count == 1 ? KEY_EXACT : KEY_AS_PRESSED, err);
}

static int execute_up(struct controller *controller, const struct action *action, struct error *err)
{
    if (action->button)
        return controller_release(controller, (struct hold){action->button}, err);
    int status = action->keys.count ? 0 : controller_release_above(controller, 0, err);
    for (int i = action->keys.count; i-- > 0 && status == 0;) {
        struct hold key = {.keysym = action->keys.keysyms[i]};
        status = controller_release(controller, key, err);
    }
    return status;
}

static int execute(struct controller *controller, const struct action *action, int lease_ms,
                   struct error *err)
{
    int status = 0;
    switch (action->kind) {
    case ACTION_MOVE:
        return 0;
    case ACTION_TYPE:
        return controller_type(controller, action->text, action->text_length, err);
    case ACTION_KEY:
        for (int i = 0; i < action->count && status == 0; i++)
            status = tap_chord(controller, &action->keys, err);
        return status;
    case ACTION_DOWN:
        return execute_down(controller, action, lease_ms, err);
    case ACTION_UP:
        return execute_up(controller, action, err);
    case ACTION_WAIT:
        return wait_for(controller, action->wait_ms, err);
    default:
        return execute_pointer_action(controller, action, err);
    }
}

static int focus(struct seat *seat, const struct action *action, uint32_t window, struct error *err)
{
    if (!window || action->kind == ACTION_UP || action->kind == ACTION_WAIT ||
        is_desktop_action(action))
        return 0;
    if (!seat->ops->focus)
        return error_set(err, FAULT_UNSUPPORTED, "this display cannot direct input to one window");
    enum device device = action->kind == ACTION_MOVE                       ? DEVICE_NONE
                         : action->button || action->kind == ACTION_SCROLL ? DEVICE_POINTER
                                                                           : DEVICE_KEYBOARD;
    return seat->ops->focus(seat, window, device, err);
}

/* Programs count an earlier click into a double click, and GTK does so wherever that was. And a
 * compositor that is still drawing what the move has changed would take the presses late. */
static int prepare_multiple_click(struct controller *controller, struct error *err)
{
    int64_t until_us = later_us(controller->taken_us[EVENT_BUTTON] + CLICKS_APART_US,
                                controller->taken_us[EVENT_MOVE] + REDRAW_US);
    int status = controller_pause_until(controller, until_us, err);
    return status < 0 ? status : controller->seat->ops->commit(controller->seat, err);
}

static bool is_shortcut(const struct action *action)
{
    return action->kind == ACTION_KEY && action->keys.count > 1;
}

static bool is_click_next(const struct batch *batch, size_t index)
{
    if (index + 1 == batch->end)
        return false;
    enum action_kind next = batch->actions[index + 1].kind;
    return next == ACTION_CLICK || next == ACTION_DRAG;
}

/* A click may be for a menu that the action before has opened, and a target may be in one. Text may
 * be for the field to which a shortcut moves the focus: Firefox first asks its page about that. */
static bool awaits_effect(const struct batch *batch, size_t index)
{
    if (index + 1 == batch->end)
        return batch->has_more;
    return is_click_next(batch, index) ||
           (is_shortcut(&batch->actions[index]) && batch->actions[index + 1].kind == ACTION_TYPE);
}

static int await_effect(struct controller *controller, struct error *err)
{
    int64_t until_us = clock_now_us() + PROGRAM_TIMEOUT_US;
    int status = controller_await_programs(controller, PROGRAM_TIMEOUT_US, err);
    if (status == 0)
        status = controller_await_threads(controller, MENU_WORK_US, until_us, err);
    /* A Wayland menu takes input only once it is drawn, and before that its program waits for the
     * compositor and for its own next frame. */
    int frames = controller->options->display->kind == DISPLAY_X11 ? 0 : MENU_FRAMES;
    for (int i = 0; i < frames && status == 0; i++) {
        if ((status = controller->seat->ops->commit(controller->seat, err)) == 0 &&
            (status = pause_for(controller, FRAME_MS, err)) == 0)
            status = controller_await_threads(controller, MENU_WORK_US, until_us, err);
    }
    return status;
}

/* Brings the pointer and the focus to where an action needs them. */
static int prepare_action(struct controller *controller, const struct batch *batch, size_t index,
                          struct error *err)
{
    const struct action *action = &batch->actions[index];
    if (awaits_effect(batch, index))
        controller_watch_threads(controller);
    int status = action->point_count ? controller_move(controller, action->points[0], err) : 0;
    if (status == 0 && action->kind == ACTION_CLICK && action->count > 1)
        status = prepare_multiple_click(controller, err);
    return status < 0 ? status : focus(controller->seat, action, batch->window, err);
}

static int execute_all(struct controller *controller, const struct batch *batch, int lease_ms,
                       struct progress *progress, struct error *err)
{
    struct seat *seat = controller->seat;
    for (size_t i = batch->first; i < batch->end; i++) {
        int status = wait_for(controller, 0, err);
        if (status == 0 && clock_now_us() > batch->deadline_us)
            status = error_set(err, FAULT_TIMEOUT, "the batch ran past its %d s", BATCH_MAX_RUN_S);
        if (status == 0)
            status = prepare_action(controller, batch, i, err);
        seat->typed = 0;
        progress->acted |= status == 0;
        const struct action *action = &batch->actions[i];
        if (status == 0)
            status = is_desktop_action(action)
                         ? execute_desktop_action(controller, action, progress, err)
                         : execute(controller, action, lease_ms, err);
        if (status < 0) {
            progress->characters = seat->typed;
            return batch_blame(i, status, err);
        }
        progress->actions++;
        status = awaits_effect(batch, i) ? await_effect(controller, err) : 0;
        /* The search for a target has a wait of its own, and a hung program gets its text later. */
        if (status < 0 && (status != FAULT_TIMEOUT || is_click_next(batch, i)))
            return batch_blame(i + 1, status, err);
    }
    return 0;
}

int execute_batch(struct controller *controller, const struct batch *batch, int lease_ms,
                  struct progress *out, struct error *err)
{
    for (int i = 0; i < controller->hold_count && lease_ms; i++) {
        if (controller->holds[i].lease_ms == lease_ms)
            controller->holds[i].until_us = WHILE_BATCH_RUNS;
    }
    int status = execute_all(controller, batch, lease_ms, out, err);
    thread_watch_release(&controller->threads);
    if (status < 0)
        controller_expire(controller, INT64_MAX);
    if (status == 0 && batch->has_more)
        return 0;
    int64_t until_us = clock_now_us() + (lease_ms ? lease_ms : HOLD_DEFAULT_MS) * US_PER_MS;
    for (int i = 0; i < controller->hold_count; i++) {
        if (controller->holds[i].until_us == WHILE_BATCH_RUNS)
            controller->holds[i].until_us = until_us;
    }
    return status;
}
