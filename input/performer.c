#include "input/performer.h"

#include <errno.h>
#include <math.h>
#include <sys/eventfd.h>

#include "base/clock.h"

/* Programs start a drag only after some motion, and find its target only after some more. */
#define DRAG_MIN_STEPS 8
#define DRAG_STEP_MS 8
#define DRAG_REST_MS 40
#define WHILE_BATCH_RUNS INT64_MAX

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
    if (index < 0)
        return;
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

/* The latest first, until only `count` are left. */
static void drop_holds_above(struct performer *performer, int count)
{
    while (performer->hold_count > count)
        drop_hold(performer, performer->hold_count - 1);
}

static void move(struct performer *performer, struct point to)
{
    performer->seat->ops->move(performer->seat, (int)lround(to.x), (int)lround(to.y));
}

static int follow_path(struct performer *performer, const struct action *action, struct error *err)
{
    int steps = divide_up(DRAG_MIN_STEPS, (int)action->point_count - 1);
    for (size_t i = 1; i < action->point_count; i++) {
        struct point from = action->points[i - 1], to = action->points[i];
        for (int step = 1; step <= steps; step++) {
            int status = pause_for(performer, DRAG_STEP_MS, err);
            if (status < 0)
                return status;
            double part = (double)step / steps;
            move(performer,
                 (struct point){from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part});
        }
    }
    return pause_for(performer, DRAG_REST_MS, err);
}

/* Presses the action's keys, then its button. `terms` is zeroed if the action releases them too. */
static int press(struct performer *performer, const struct action *action, struct hold terms,
                 struct error *err)
{
    bool is_lone_down = action->kind == ACTION_DOWN && action->keys.count == 1;
    int status = 0;
    for (int i = 0; i < action->keys.count && status == 0; i++) {
        struct hold key = terms;
        key.keysym = action->keys.keysyms[i];
        status = take_hold(performer, key, is_lone_down ? KEY_EXACT : KEY_AS_PRESSED, err);
    }
    terms.button = action->button;
    return status == 0 && action->button ? take_hold(performer, terms, KEY_EXACT, err) : status;
}

static void release(struct performer *performer, const struct action *action)
{
    if (!action->button && !action->keys.count)
        drop_holds_above(performer, 0);
    drop_hold(performer, find_hold(performer, (struct hold){.button = action->button}));
    for (int i = action->keys.count; i-- > 0;)
        drop_hold(performer,
                  find_hold(performer, (struct hold){.keysym = action->keys.keysyms[i]}));
}

/* A click, a drag, a scroll or a key: what was down before it stays down. */
static int press_and_release(struct performer *performer, const struct action *action,
                             struct error *err)
{
    struct seat *seat = performer->seat;
    int held_before = performer->hold_count;
    int status = press(performer, action, (struct hold){0}, err);
    for (int i = 1; i < action->count && status == 0; i++) {
        seat->ops->button(seat, action->button, false);
        seat->ops->button(seat, action->button, true);
    }
    if (status == 0 && action->kind == ACTION_SCROLL)
        seat->ops->scroll(seat, action->dx, action->dy);
    if (status == 0 && action->kind == ACTION_DRAG)
        status = follow_path(performer, action, err);
    drop_holds_above(performer, held_before);
    return status;
}

static int perform(struct performer *performer, const struct action *action, int lease_ms,
                   struct error *err)
{
    if (action->point_count)
        move(performer, action->points[0]);
    switch (action->kind) {
    case ACTION_MOVE:
        return 0;
    case ACTION_TYPE:
        return performer->seat->ops->type(performer->seat, action->text, action->text_length, err);
    case ACTION_DOWN:
        return press(performer, action,
                     (struct hold){.lease_ms = lease_ms, .until_us = WHILE_BATCH_RUNS}, err);
    case ACTION_UP:
        release(performer, action);
        return 0;
    case ACTION_WAIT:
        return wait_for(performer, action->wait_ms, err);
    default:
        return press_and_release(performer, action, err);
    }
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
        seat->typed = 0;
        progress->acted |= status == 0;
        if (status == 0)
            status = perform(performer, &batch->actions[i], lease_ms, err);
        if (status == 0)
            status = seat->ops->commit(seat, err);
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
