#include "input/performer.h"

#include <errno.h>
#include <math.h>
#include <sys/eventfd.h>

#include "base/clock.h"

/* Programs start a drag only after some motion, and learn what its target says to each motion only
 * later. Much of that happens in processes that cannot be asked. */
#define DRAG_MIN_STEPS 24
#define DRAG_MIN_MS 400
#define DRAG_MIN_STEP_MS 8
#define DRAG_REST_STEPS 8
#define DRAG_REST_STEP_MS 25

#define CHORD_HOLD_MS 20
#define CLICK_PATIENCE_US (3 * US_PER_S)
#define DOUBLE_CLICK_US (400 * US_PER_MS) /* the default of GTK and Qt */
#define CLICKS_APART_US (520 * US_PER_MS) /* past that of any toolkit */
#define WHILE_BATCH_RUNS INT64_MAX

/* The least time from an event of one kind to the next of another. Chromium takes presses with one
 * timestamp for one click, and a compositor may hold a click for a moment before it passes it on.
 */
static const int gaps_ms[EVENT_KIND_COUNT][EVENT_KIND_COUNT] = {
    [EVENT_MOVE] = {[EVENT_BUTTON] = 10, [EVENT_WHEEL] = 10},
    [EVENT_BUTTON] = {[EVENT_MOVE] = 10, [EVENT_BUTTON] = 10, [EVENT_WHEEL] = 10, [EVENT_KEY] = 30},
    [EVENT_WHEEL] = {[EVENT_MOVE] = 10, [EVENT_BUTTON] = 10, [EVENT_KEY] = 30},
    [EVENT_KEY] = {[EVENT_BUTTON] = 10, [EVENT_WHEEL] = 10},
};

static int pause_until(struct performer *performer, int64_t until_us, struct error *err)
{
    for (;;) {
        eventfd_read(performer->options->wake_fd, &(eventfd_t){0});
        if (*performer->options->stopping)
            return error_set(err, -ECANCELED, "the server is stopping");
        if (clock_now_us() >= until_us)
            return 0;
        performer->seat->ops->idle(performer->seat, until_us);
    }
}

static int pause_for(struct performer *performer, int ms, struct error *err)
{
    return pause_until(performer, clock_now_us() + ms * US_PER_MS, err);
}

/* What earlier batches have left held runs out meanwhile. */
static int wait_for(struct performer *performer, int ms, struct error *err)
{
    int64_t until_us = clock_now_us() + ms * US_PER_MS, next_us;
    int status;
    do {
        next_us = performer_expire(performer, clock_now_us());
        status = pause_until(performer, next_us < until_us ? next_us : until_us, err);
    } while (status == 0 && next_us < until_us);
    return status;
}

/* Comes before an event. */
static int pace(struct performer *performer, enum event_kind next, struct error *err)
{
    int64_t until_us = 0;
    for (int kind = 0; kind < EVENT_KIND_COUNT; kind++)
        until_us = later_us(until_us, performer->taken_us[kind] + gaps_ms[kind][next] * US_PER_MS);
    return pause_until(performer, until_us, err);
}

/* Comes after it. */
static int commit(struct performer *performer, enum event_kind kind, struct error *err)
{
    int status = performer->seat->ops->commit(performer->seat, err);
    performer->taken_us[kind] = clock_now_us();
    return status;
}

static int catch_up(struct performer *performer, int64_t patience_us, struct error *err)
{
    struct seat *seat = performer->seat;
    return seat->ops->catch_up ? seat->ops->catch_up(seat, clock_now_us() + patience_us, err) : 0;
}

static int find_hold(const struct performer *performer, struct hold wanted)
{
    for (int i = 0; i < performer->hold_count; i++) {
        const struct hold *hold = &performer->holds[i];
        if (hold->button == wanted.button && hold->keysym == wanted.keysym)
            return i;
    }
    return -1;
}

static int take_hold(struct performer *performer, struct hold hold, enum key_meaning meaning,
                     struct error *err)
{
    struct seat *seat = performer->seat;
    int index = find_hold(performer, hold);
    if (index >= 0 && hold.until_us)
        performer->holds[index] = hold;
    if (index >= 0)
        return 0;
    if (performer->hold_count == HOLDS_MAX)
        return error_set(err, -EBUSY, "%d keys and buttons are down already", HOLDS_MAX);
    performer->holds[performer->hold_count++] = hold;
    if (hold.keysym)
        return seat->ops->press(seat, hold.keysym, meaning, err);
    seat->ops->button(seat, hold.button, true);
    return 0;
}

static void drop_hold(struct performer *performer, int index)
{
    struct seat *seat = performer->seat;
    struct hold hold = performer->holds[index];
    performer->hold_count--;
    for (int i = index; i < performer->hold_count; i++)
        performer->holds[i] = performer->holds[i + 1];
    if (hold.keysym)
        seat->ops->release(seat, hold.keysym);
    else
        seat->ops->button(seat, hold.button, false);
}

static int move(struct performer *performer, struct point to, struct error *err)
{
    struct seat *seat = performer->seat;
    bool stays = to.x == performer->pointer.x && to.y == performer->pointer.y;
    int status = stays ? 0 : pace(performer, EVENT_MOVE, err);
    if (status < 0)
        return status;
    seat->ops->move(seat, (int)lround(to.x), (int)lround(to.y));
    performer->pointer = to;
    return stays ? seat->ops->commit(seat, err) : commit(performer, EVENT_MOVE, err);
}

static int press(struct performer *performer, struct hold hold, enum key_meaning meaning,
                 struct error *err)
{
    enum event_kind kind = hold.keysym ? EVENT_KEY : EVENT_BUTTON;
    int status = pace(performer, kind, err);
    if (status == 0)
        status = take_hold(performer, hold, meaning, err);
    return status < 0 ? status : commit(performer, kind, err);
}

static int release(struct performer *performer, int index, struct error *err)
{
    if (index < 0)
        return 0;
    enum event_kind kind = performer->holds[index].keysym ? EVENT_KEY : EVENT_BUTTON;
    int status = pace(performer, kind, err);
    drop_hold(performer, index);
    return status < 0 ? status : commit(performer, kind, err);
}

/* The latest first, until only `count` are left. */
static int release_above(struct performer *performer, int count, struct error *err)
{
    int status = 0;
    while (performer->hold_count > count && status == 0)
        status = release(performer, performer->hold_count - 1, err);
    return status;
}

/* `terms` is zeroed if the same action releases them. */
static int press_keys(struct performer *performer, const uint32_t *keysyms, int count,
                      struct hold terms, enum key_meaning meaning, struct error *err)
{
    int status = 0;
    for (int i = 0; i < count && status == 0; i++) {
        terms.keysym = keysyms[i];
        status = press(performer, terms, meaning, err);
    }
    return status;
}

static int drag_step(struct performer *performer, struct point to, int pause_ms, struct error *err)
{
    int64_t until_us = clock_now_us() + pause_ms * US_PER_MS;
    int status = move(performer, to, err);
    if (status == 0)
        status = catch_up(performer, PROGRAM_PATIENCE_US, err);
    return status < 0 ? status : pause_until(performer, until_us, err);
}

static int follow_path(struct performer *performer, const struct action *action, struct error *err)
{
    int lines = (int)action->point_count - 1, steps = divide_up(DRAG_MIN_STEPS, lines);
    int step_ms = max_int(DRAG_MIN_MS / (lines * steps), DRAG_MIN_STEP_MS);
    int status = catch_up(performer, PROGRAM_PATIENCE_US, err);
    for (int i = 0; i < lines * steps && status == 0; i++) {
        struct point from = action->points[i / steps], to = action->points[i / steps + 1];
        double part = (double)(i % steps + 1) / steps;
        status = drag_step(
            performer,
            (struct point){from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part},
            step_ms, err);
    }
    for (int i = 0; i < DRAG_REST_STEPS && status == 0; i++)
        status = drag_step(performer, action->points[lines], DRAG_REST_STEP_MS, err);
    return status;
}

static int click_again(struct performer *performer, enum button button, struct error *err)
{
    struct seat *seat = performer->seat;
    int64_t pressed_us = performer->taken_us[EVENT_BUTTON];
    int status = 0;
    for (int down = 0; down <= 1 && status == 0; down++) {
        if ((status = pace(performer, EVENT_BUTTON, err)) < 0)
            return status;
        if (down && clock_now_us() > pressed_us + DOUBLE_CLICK_US)
            return error_set(err, -ETIME, "the machine is too busy for clicks that count as one");
        seat->ops->button(seat, button, down);
        status = commit(performer, EVENT_BUTTON, err);
    }
    return status;
}

static int scroll(struct performer *performer, const struct action *action, struct error *err)
{
    int status = pace(performer, EVENT_WHEEL, err);
    if (status < 0)
        return status;
    performer->seat->ops->scroll(performer->seat, action->dx, action->dy);
    return commit(performer, EVENT_WHEEL, err);
}

/* A click, a drag or a scroll: what was down before it stays down. */
static int use_pointer(struct performer *performer, const struct action *action, struct error *err)
{
    int held_before = performer->hold_count;
    int status = press_keys(performer, action->keys.keysyms, action->keys.count, (struct hold){0},
                            KEY_AS_PRESSED, err);
    if (status == 0)
        status = action->button
                     ? press(performer, (struct hold){.button = action->button}, KEY_EXACT, err)
                     : scroll(performer, action, err);
    for (int i = 1; i < action->count && status == 0; i++)
        status = click_again(performer, action->button, err);
    if (status == 0 && action->kind == ACTION_DRAG)
        status = follow_path(performer, action, err);
    return status < 0 ? status : release_above(performer, held_before, err);
}

/* The press and the release go out together, so that no delay of ours can make the key repeat. */
static int tap(struct performer *performer, uint32_t keysym, struct error *err)
{
    int held_before = performer->hold_count;
    int status = pace(performer, EVENT_KEY, err);
    if (status == 0)
        status = take_hold(performer, (struct hold){.keysym = keysym}, KEY_AS_PRESSED, err);
    if (performer->hold_count > held_before)
        drop_hold(performer, held_before);
    return status < 0 ? status : commit(performer, EVENT_KEY, err);
}

static int tap_chord(struct performer *performer, const struct chord *chord, struct error *err)
{
    int held_before = performer->hold_count, last = chord->count - 1;
    int status = press_keys(performer, chord->keysyms, last, (struct hold){0}, KEY_AS_PRESSED, err);
    if (status == 0)
        status = tap(performer, chord->keysyms[last], err);
    /* A window manager that is given Alt+Tab must still find Alt down. */
    if (status == 0 && last > 0)
        status = pause_for(performer, CHORD_HOLD_MS, err);
    return status < 0 ? status : release_above(performer, held_before, err);
}

static int type(struct performer *performer, const struct action *action, struct error *err)
{
    int status = pace(performer, EVENT_KEY, err);
    if (status == 0)
        status =
            performer->seat->ops->type(performer->seat, action->text, action->text_length, err);
    return status < 0 ? status : commit(performer, EVENT_KEY, err);
}

static int hold_down(struct performer *performer, const struct action *action, int lease_ms,
                     struct error *err)
{
    struct hold terms = {action->button, .lease_ms = lease_ms, .until_us = WHILE_BATCH_RUNS};
    if (action->button)
        return press(performer, terms, KEY_EXACT, err);
    return press_keys(performer, action->keys.keysyms, action->keys.count, terms,
                      action->keys.count == 1 ? KEY_EXACT : KEY_AS_PRESSED, err);
}

static int let_up(struct performer *performer, const struct action *action, struct error *err)
{
    if (action->button)
        return release(performer, find_hold(performer, (struct hold){action->button}), err);
    int status = action->keys.count ? 0 : release_above(performer, 0, err);
    for (int i = action->keys.count; i-- > 0 && status == 0;) {
        struct hold key = {.keysym = action->keys.keysyms[i]};
        status = release(performer, find_hold(performer, key), err);
    }
    return status;
}

static int perform(struct performer *performer, const struct action *action, int lease_ms,
                   struct error *err)
{
    int status = 0;
    switch (action->kind) {
    case ACTION_MOVE:
        return 0;
    case ACTION_TYPE:
        return type(performer, action, err);
    case ACTION_KEY:
        for (int i = 0; i < action->count && status == 0; i++)
            status = tap_chord(performer, &action->keys, err);
        return status;
    case ACTION_DOWN:
        return hold_down(performer, action, lease_ms, err);
    case ACTION_UP:
        return let_up(performer, action, err);
    case ACTION_WAIT:
        return wait_for(performer, action->wait_ms, err);
    default:
        return use_pointer(performer, action, err);
    }
}

static int aim(struct seat *seat, const struct action *action, uint32_t window, struct error *err)
{
    if (!window || action->kind == ACTION_UP || action->kind == ACTION_WAIT)
        return 0;
    if (!seat->ops->aim)
        return error_set(err, -ENOTSUP, "this display cannot direct input to one window");
    enum device device = action->kind == ACTION_MOVE                       ? DEVICE_NONE
                         : action->button || action->kind == ACTION_SCROLL ? DEVICE_POINTER
                                                                           : DEVICE_KEYBOARD;
    return seat->ops->aim(seat, window, device, err);
}

/* Brings the pointer and the focus to where an action needs them. */
static int approach(struct performer *performer, const struct batch *batch, size_t index,
                    struct error *err)
{
    const struct action *action = &batch->actions[index];
    int status = 0;
    /* It may be for a menu that the action before has opened. A program that is busy for long still
     * gets its clicks in order. */
    if (index > 0 && (action->kind == ACTION_CLICK || action->kind == ACTION_DRAG))
        status = catch_up(performer, CLICK_PATIENCE_US, err);
    if (status < 0 && status != -ETIME)
        return status;
    /* Programs count an earlier click into a double click, and GTK does so wherever that was. */
    bool is_multiple = action->kind == ACTION_CLICK && action->count > 1;
    status = pause_until(
        performer, is_multiple ? performer->taken_us[EVENT_BUTTON] + CLICKS_APART_US : 0, err);
    if (status == 0 && action->point_count)
        status = move(performer, action->points[0], err);
    return status < 0 ? status : aim(performer->seat, action, batch->window, err);
}

static int perform_all(struct performer *performer, const struct batch *batch, int lease_ms,
                       struct progress *progress, struct error *err)
{
    struct seat *seat = performer->seat;
    int64_t deadline_us = clock_now_us() + BATCH_MAX_RUN_S * US_PER_S;
    for (size_t i = 0; i < batch->count; i++) {
        int status = wait_for(performer, 0, err);
        if (status == 0 && clock_now_us() > deadline_us)
            status = error_set(err, -ETIME, "the batch ran past its %d s", BATCH_MAX_RUN_S);
        if (status == 0)
            status = approach(performer, batch, i, err);
        seat->typed = 0;
        progress->acted |= status == 0;
        if (status == 0)
            status = perform(performer, &batch->actions[i], lease_ms, err);
        if (status < 0) {
            progress->characters = seat->typed;
            return batch_blame(i, status, err);
        }
        progress->actions++;
    }
    return 0;
}

int performer_run(struct performer *performer, const struct batch *batch, int lease_ms,
                  struct progress *out, struct error *err)
{
    for (int i = 0; i < performer->hold_count && lease_ms; i++) {
        if (performer->holds[i].lease_ms == lease_ms)
            performer->holds[i].until_us = WHILE_BATCH_RUNS;
    }
    int status = perform_all(performer, batch, lease_ms, out, err);
    if (status < 0)
        performer_expire(performer, INT64_MAX);
    int64_t until_us = clock_now_us() + (lease_ms ? lease_ms : HOLD_DEFAULT_MS) * US_PER_MS;
    for (int i = 0; i < performer->hold_count; i++) {
        if (performer->holds[i].until_us == WHILE_BATCH_RUNS)
            performer->holds[i].until_us = until_us;
    }
    return status;
}

int64_t performer_expire(struct performer *performer, int64_t time_us)
{
    int64_t next_us = INT64_MAX;
    for (int i = performer->hold_count; i-- > 0;) {
        if (performer->holds[i].until_us <= time_us)
            drop_hold(performer, i);
        else if (performer->holds[i].until_us < next_us)
            next_us = performer->holds[i].until_us;
    }
    return next_us;
}
