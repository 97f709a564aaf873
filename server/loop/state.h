/* What the parts of the loop share. Only the loop's thread touches it. */
#pragma once

#include "base/clock.h"
#include "server/loop/packet.h"
#include "server/loop/pool.h"
#include "server/loop/slice.h"
#include "server/loop/stats.h"
#include "server/settings/settings.h"

/* How soon what has failed is tried again. */
#define RETRY_US (250 * US_PER_MS)

struct loop_state {
    const struct settings *settings;
    struct stats *stats;
    struct source *source;
    struct engine *engine;
    struct error engine_fault;         /* what broke the engine */
    struct pool *job_pool, *feed_pool; /* apart, so that neither waits for the other's workers */
    struct packer packer;
    int doorbell;

    int64_t now_us; /* when this turn began */
    int64_t due_us; /* when the next one must */
    bool idle;      /* nobody has been watching for a while */
    struct slice slice;

    struct target *root, *windows;
    struct cursor cursor;
    struct shared_view *views;
    size_t claimed_bytes;
    struct feed *feeds;    /* oldest first */
    uint64_t feed_round;   /* each feed that does not lead runs once in a round */
    struct replay *replay; /* NULL without --history */
    struct job *jobs;      /* in the order of their turns */
};

/* Asks for a turn at that time, at the latest. */
static inline void state_wake_at(struct loop_state *state, int64_t time_us)
{
    if (time_us < state->due_us)
        state->due_us = time_us;
}

/* Whether the time has come. If not, it asks for a turn then. */
static inline bool state_is_due(struct loop_state *state, int64_t time_us)
{
    if (state->now_us >= time_us)
        return true;
    state_wake_at(state, time_us);
    return false;
}

/* Whether work that can wait may start now. If not, it asks for a turn when it may. */
static inline bool state_has_time(struct loop_state *state)
{
    if (clock_now_us() < state->slice.end_us)
        return true;
    state_wake_at(state, slice_next_us(&state->slice));
    return false;
}

/* Call it after a failure. If the engine broke, the work is not at fault: leave it for the next
 * turn, which will have another engine. */
static inline bool state_blames_engine(struct loop_state *state, const struct error *err)
{
    if (state->engine->broken && !state->engine_fault.text[0])
        state->engine_fault = *err;
    return state->engine->broken;
}

static inline int64_t interval_us_of(double fps)
{
    return fps > 0 ? (int64_t)(US_PER_S / fps) : 0;
}
