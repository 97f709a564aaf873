#include "server/loop/targets.h"

#include <errno.h>
#include <stdlib.h>

#define IDLE_INTERVAL_US US_PER_S
#define INTERVALS_PER_FREE_GRAB 4

int targets_offline(const struct loop_state *state, struct error *err)
{
    const char *cause = source_status(state->source)->error.text;
    return error_set(err, -ENOTCONN, "%s", cause[0] ? cause : "the source has no picture yet");
}

struct target *targets_hold(struct loop_state *state, uint32_t window)
{
    struct target **link = window == SOURCE_ROOT ? &state->root : &state->windows;
    while (*link && (*link)->window != window)
        link = &(*link)->next;
    if (!*link) {
        *link = calloc(1, sizeof **link);
        if (!*link)
            return NULL;
        (*link)->window = window;
        (*link)->status = targets_offline(state, &(*link)->error);
    }
    (*link)->holders++;
    return *link;
}

void targets_let_go(struct loop_state *state, struct target *target)
{
    if (--target->holders > 0)
        return;
    struct target **link = target->window == SOURCE_ROOT ? &state->root : &state->windows;
    while (*link != target)
        link = &(*link)->next;
    *link = target->next;
    if (target->window != SOURCE_ROOT)
        source_forget_window(state->source, target->window);
    if (target->surface.engine)
        surface_release(&target->surface);
    free(target);
}

static int64_t next_grab_us(const struct loop_state *state, const struct target *target)
{
    bool followed = target == state->root || target->watchers > 0;
    if (!followed || !source_status(state->source)->online)
        return INT64_MAX;
    if (target->status < 0)
        return target->grabbed_us + RETRY_US;
    if (!source_pending(state->source, target->window))
        return INT64_MAX;
    int64_t interval_us = interval_us_of(state->settings->view.fps);
    if (state->idle && interval_us < IDLE_INTERVAL_US)
        interval_us = IDLE_INTERVAL_US;
    return target->grabbed_us + interval_us;
}

/* Counts a grab against the cap. */
static void pace(const struct loop_state *state, struct target *target, int outcome)
{
    int64_t interval_us = interval_us_of(state->settings->view.fps);
    /* A sweep that found nothing must not delay the change that comes just after it. */
    if (outcome == 0 && !state->idle && state->now_us >= target->free_grab_us) {
        target->free_grab_us = state->now_us + INTERVALS_PER_FREE_GRAB * interval_us;
        return;
    }
    /* Waking a little late, frame after frame, must not lower the rate. */
    int64_t late_us = state->now_us - (target->grabbed_us + interval_us);
    bool keeps_step = outcome >= 0 && late_us >= 0 && late_us < interval_us;
    target->grabbed_us = state->now_us - (keeps_step ? late_us : 0);
}

static int take_in(struct loop_state *state, struct target *target, const struct frame *frame)
{
    int64_t began_us = clock_now_us();
    struct surface *surface = &target->surface;
    surface->engine = state->engine;
    int changed = frame->yuv
                      ? surface_update_yuv(surface, frame->yuv, &target->error)
                      : surface_update(surface, &frame->pixels, frame->damage, &target->error);
    if (changed < 0) {
        state_blames_engine(state, &target->error);
        return changed;
    }
    stats_time(state->stats, STAGE_COMPARE, began_us);
    stats_count(state->stats, COUNTER_CAPTURED_BYTES, frame->grabbed_bytes);
    target->place = frame->place;
    if (changed) {
        target->changed_us = frame->time_us;
        stats_count(state->stats, COUNTER_FRAMES, target == state->root);
    }
    return changed;
}

/* Returns 1 if pixels changed, else 0. */
static int grab(struct loop_state *state, struct target *target, enum grab_mode mode)
{
    int64_t began_us = clock_now_us();
    struct frame frame;
    int status = source_grab(state->source, target->window, mode, &frame, &target->error);
    if (status > 0) {
        stats_time(state->stats, STAGE_GRAB, began_us);
        return take_in(state, target, &frame);
    }
    if (!source_status(state->source)->online || (status == 0 && !target->surface.picture.data))
        return targets_offline(state, &target->error);
    return status;
}

static void capture(struct loop_state *state, struct target *target)
{
    bool fresh = target->fresh_wanted;
    target->fresh_wanted = false;
    if (!source_status(state->source)->online) {
        target->status = targets_offline(state, &target->error);
        return;
    }
    if (state->engine->broken || (!fresh && state->now_us < next_grab_us(state, target)))
        return;
    enum grab_mode mode = target->status < 0 ? GRAB_WHOLE : fresh ? GRAB_NOW : GRAB_KNOWN;
    int outcome = grab(state, target, mode);
    /* The window that closed was only cached, and X may have given its id to the one asked for. */
    if (outcome == -ENOENT && target->watchers == 0 && target->surface.picture.data) {
        source_forget_window(state->source, target->window);
        outcome = grab(state, target, GRAB_WHOLE);
    }
    target->status = outcome < 0 ? outcome : 0;
    if (!fresh)
        pace(state, target, outcome);
}

void targets_capture(struct loop_state *state)
{
    capture(state, state->root);
    for (struct target *window = state->windows; window; window = window->next)
        capture(state, window);
}

void targets_schedule(struct loop_state *state)
{
    state_wake_at(state, next_grab_us(state, state->root));
    for (const struct target *window = state->windows; window; window = window->next)
        state_wake_at(state, next_grab_us(state, window));
}

static void drop_engine(const struct loop_state *state, struct target *target)
{
    if (target->surface.engine)
        surface_release(&target->surface);
    target->surface = (struct surface){0};
    target->status = targets_offline(state, &target->error);
    target->fresh_wanted = true;
}

void targets_drop_engine(struct loop_state *state)
{
    drop_engine(state, state->root);
    for (struct target *window = state->windows; window; window = window->next)
        drop_engine(state, window);
}
