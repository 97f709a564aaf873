#include "server/loop/pipeline.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "server/loop/feeds.h"
#include "server/loop/head_start.h"
#include "server/loop/jobs.h"
#include "server/loop/replay.h"

#define WORKERS_GRACE_US (200 * US_PER_MS)

static int start_history(struct loop_state *state, struct error *err)
{
    const struct settings *settings = state->settings;
    if (!settings->history_s)
        return 0;
    state->replay = replay_new(settings->history_s, (size_t)settings->history_mb << 20);
    return state->replay ? feeds_record(state, err) : error_no_memory(err);
}

int pipeline_open(struct pipeline *pipeline, int cancel_fd, struct error *err)
{
    struct loop_state *state = &pipeline->state;
    const struct settings *settings = state->settings;
    pipeline->status.confined = settings_confined(settings);
    pipeline->status.history_s = settings->history_s;
    int status = engine_open(&state->engine, settings->engine, settings->gpu, settings->threads,
                             &pipeline->status.fallback_reason, err);
    if (status < 0)
        return status;

    struct source_options options = settings_source_options(settings);
    options.paced = true;
    options.cancel_fd = cancel_fd;
    options.accelerator.engine = &state->engine;
    status = source_open(&state->source, &options, err);
    if (status >= 0)
        status = pool_new(&state->job_pool, state->doorbell, err);
    if (status >= 0)
        status = pool_new(&state->feed_pool, state->doorbell, err);
    if (status < 0)
        return status;
    return targets_hold(state, SOURCE_ROOT) ? start_history(state, err) : error_no_memory(err);
}

void pipeline_close(struct pipeline *pipeline)
{
    struct loop_state *state = &pipeline->state;
    pool_free(state->job_pool);
    pool_free(state->feed_pool);
    feeds_free(state);
    views_free(state);
    if (state->root)
        targets_let_go(state, state->root);
    replay_free(state->replay);
    packer_release(&state->packer);
    if (state->source)
        source_close(state->source);
    engine_close(state->engine);
}

static void log_source(const struct source_status *source)
{
    const char *cause = source->error.text;
    if (source->online)
        log_line("source: %s, %dx%d, by %s%s%s", source->kind, source->width, source->height,
                 source->method, cause[0] ? ": " : "", cause);
    else
        log_line("source: %s, offline: %s", source->kind, cause[0] ? cause : "no picture yet");
}

static void publish_status(struct pipeline *pipeline)
{
    struct loop_state *state = &pipeline->state;
    struct loop_status *status = &pipeline->status;
    const struct source_status *source = source_status(state->source);
    if (pipeline->announced && (source->online != status->source.online ||
                                strcmp(source->error.text, status->source.error.text) != 0))
        log_source(source);
    status->source = *source;
    status->engine_name = state->engine->name;
    memcpy(status->engine_device, state->engine->device, sizeof status->engine_device);
    status->uploaded_bytes = pipeline->earlier_uploaded_bytes + state->engine->uploaded_bytes;
    status->readback_bytes = pipeline->earlier_readback_bytes + state->engine->readback_bytes;
    status->changed_us = state->root->changed_us;
    status->blank = pipeline->blank.blank;
    status->views = views_count(state);
    status->history_bytes = state->replay ? replay_trim(state->replay, state->now_us) : 0;
    stats_set_status(state->stats, status);
}

void pipeline_announce(struct pipeline *pipeline)
{
    const struct loop_status *status = &pipeline->status;
    int choice = pipeline->state.settings->engine;
    log_source(&status->source);
    if (status->fallback_reason.text[0])
        log_line("engine: %s, since %s", status->engine_name, status->fallback_reason.text);
    else if (choice == ENGINE_AUTO)
        log_line("engine: %s on %s, since that GPU works", status->engine_name,
                 status->engine_device);
    else
        log_line("engine: %s on %s, since --engine is %s", status->engine_name,
                 status->engine_device, engine_choice_names[choice]);
    pipeline->announced = true;
}

/* All that was on the old engine is a cache, so the next turn simply makes it again. */
static int replace_engine(struct pipeline *pipeline, struct error *err)
{
    struct loop_state *state = &pipeline->state;
    const struct settings *settings = state->settings;
    error_set(err, -EIO, "the %s engine failed: %s", state->engine->name, state->engine_fault.text);
    if (settings->engine != ENGINE_AUTO)
        return -EIO;
    pipeline->status.fallback_reason = *err;
    struct engine *cpu;
    int status = engine_open_cpu(&cpu, true, settings->threads, err);
    if (status < 0)
        return status;
    jobs_drop_engine(state);
    feeds_drop_engine(state);
    views_drop_engine(state);
    targets_drop_engine(state);
    pipeline->earlier_uploaded_bytes = state->engine->uploaded_bytes;
    pipeline->earlier_readback_bytes = state->engine->readback_bytes;
    engine_close(state->engine);
    state->engine = cpu;
    if (pipeline->announced)
        log_line("engine: %s, since %s", cpu->name, pipeline->status.fallback_reason.text);
    state_wake_at(state, state->now_us);
    return 0;
}

static void use_slice(struct loop_state *state)
{
    slice_open(&state->slice, clock_now_us());
    if (!state->slice.jobs_first)
        feeds_run_others(state);
    jobs_run(state);
    if (state->slice.jobs_first)
        feeds_run_others(state);
    slice_close(&state->slice, clock_now_us());
}

int pipeline_turn(struct pipeline *pipeline, struct job *arrivals, struct error *err)
{
    struct loop_state *state = &pipeline->state;
    state->now_us = clock_now_us();
    state->due_us = INT64_MAX;
    bool wants_pointer = jobs_admit(state, arrivals);
    targets_capture(state);
    pointer_follow(&pipeline->pointer, state, wants_pointer);
    /* Whoever learns of a change from a stream or an answer finds it in the figures as well. */
    publish_status(pipeline);
    feeds_run_leading(state);
    use_slice(state);
    if (!state->engine->broken)
        head_start_run(state);
    views_tidy(state);
    if (!state->engine->broken)
        blank_follow(&pipeline->blank, state);
    int status = state->engine->broken ? replace_engine(pipeline, err) : 0;
    targets_schedule(state);
    publish_status(pipeline);
    return status;
}

static bool await_workers(struct loop_state *state)
{
    int64_t until_us = clock_now_us() + WORKERS_GRACE_US;
    while (!pool_is_idle(state->job_pool) || !pool_is_idle(state->feed_pool)) {
        if (clock_now_us() > until_us)
            return false;
        usleep(US_PER_MS);
    }
    return true;
}

bool pipeline_end(struct pipeline *pipeline, struct job *arrivals)
{
    static const struct error reason = {"the server is stopping"};
    struct loop_state *state = &pipeline->state;
    feeds_end(state, &reason);
    bool idle = await_workers(state);
    jobs_admit(state, arrivals);
    jobs_cancel(state, &reason);
    return idle;
}
