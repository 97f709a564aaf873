#include "server/loop/rooms.h"

#include <string.h>
#include <unistd.h>

#include "base/log.h"
#include "server/scene/idle.h"
#include "server/scene/pasts.h"
#include "server/scene/png_prefetch.h"

#define WORKERS_GRACE_US (200 * US_PER_MS)

int rooms_open(struct rooms *rooms, int cancel_fd, struct error *err)
{
    struct scene *scene = &rooms->scene;
    scene->scheduler = &rooms->scheduler;
    rooms->status.confined = settings_confined(scene->settings);
    rooms->status.control = scene->settings->control;
    rooms->status.view = settings_default_view(scene->settings, true).shape;
    rooms->status.history_s = scene->settings->history_s;
    struct source_options options = settings_source_options(scene->settings);
    options.paced = true;
    options.cancel_fd = cancel_fd;
    int status = scene_open(scene, options, err);
    if (status < 0)
        return status;
    scene->root->watchers++; /* the figures follow the screen, whoever else does */
    status = feeds_open(&rooms->feeds, scene, err);
    return status < 0 ? status : jobs_open(&rooms->jobs, scene, &rooms->feeds, err);
}

void rooms_close(struct rooms *rooms)
{
    jobs_close(&rooms->jobs);
    feeds_close(&rooms->feeds);
    idle_close(&rooms->scene);
    scene_close(&rooms->scene);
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

static void publish_status(struct rooms *rooms)
{
    const struct scene *scene = &rooms->scene;
    struct server_status *status = &rooms->status;
    const struct source_status *source = source_status(scene->source);
    if (rooms->announced && (source->online != status->source.online ||
                             strcmp(source->error.text, status->source.error.text) != 0))
        log_source(source);
    status->source = *source;
    status->engine_name = scene->engine->name;
    memcpy(status->engine_device, scene->engine->device, sizeof status->engine_device);
    status->fallback_reason = scene->fallback_reason;
    status->uploaded_bytes = rooms->earlier_uploaded_bytes + scene->engine->uploaded_bytes;
    status->readback_bytes = rooms->earlier_readback_bytes + scene->engine->readback_bytes;
    status->changed_us = scene->root->changed_us;
    status->blank = rooms->blank.blank;
    status->drafted_clients = rooms->feeds.encoder_count;
    status->views = views_count(scene);
    struct replay *replay = rooms->feeds.replay;
    status->history_bytes = replay ? replay_trim(replay, rooms->scheduler.now_us) : 0;
    stats_set_status(scene->stats, status);
}

void rooms_announce(struct rooms *rooms)
{
    const struct server_status *status = &rooms->status;
    int choice = rooms->scene.settings->engine;
    publish_status(rooms);
    log_source(&status->source);
    if (status->fallback_reason.text[0])
        log_line("engine: %s, since %s", status->engine_name, status->fallback_reason.text);
    else if (choice == ENGINE_AUTO)
        log_line("engine: %s on %s, since that GPU works", status->engine_name,
                 status->engine_device);
    else
        log_line("engine: %s on %s, since --engine is %s", status->engine_name,
                 status->engine_device, engine_choice_names[choice]);
    rooms->announced = true;
}

static int replace_engine(struct rooms *rooms, struct error *err)
{
    struct scene *scene = &rooms->scene;
    error_set(err, FAULT_FAILED, "the %s engine failed: %s", scene->engine->name,
              scene->engine_fault.text);
    if (scene->settings->engine != ENGINE_AUTO)
        return FAULT_FAILED;
    scene->fallback_reason = *err;
    struct engine *cpu;
    int status = engine_open_cpu(&cpu, CPU_BEST, scene->settings->threads, err);
    if (status < 0)
        return status;
    rooms->earlier_uploaded_bytes = scene->engine->uploaded_bytes;
    rooms->earlier_readback_bytes = scene->engine->readback_bytes;
    jobs_drop_engine(&rooms->jobs);
    feeds_drop_engine(&rooms->feeds);
    scene_replace_engine(scene, cpu);
    if (rooms->announced)
        log_line("engine: %s, since %s", cpu->name, scene->fallback_reason.text);
    return 0;
}

static void use_slice(struct rooms *rooms)
{
    struct slice *slice = &rooms->scheduler.slice;
    slice_open(slice, clock_now_us());
    if (!slice->jobs_first)
        feeds_run_others(&rooms->feeds);
    jobs_run(&rooms->jobs);
    if (slice->jobs_first)
        feeds_run_others(&rooms->feeds);
    slice_close(slice, clock_now_us());
}

int rooms_turn(struct rooms *rooms, struct job *arrivals, struct error *err)
{
    struct scene *scene = &rooms->scene;
    scheduler_begin_turn(&rooms->scheduler);
    scene_capture(scene, jobs_admit(&rooms->jobs, arrivals));
    /* Whoever learns of a change from a stream or an answer finds it in the figures as well. */
    publish_status(rooms);
    feeds_run_leading(&rooms->feeds);
    use_slice(rooms);
    if (!scene->engine->broken)
        pasts_keep(scene);
    if (!scene->engine->broken)
        png_prefetch_run(scene);
    views_tidy(scene);
    if (!scene->engine->broken)
        blank_follow(&rooms->blank, scene);
    int status = scene->engine->broken ? replace_engine(rooms, err) : 0;
    scene_schedule(scene);
    publish_status(rooms);
    return status;
}

static bool await_workers(struct rooms *rooms)
{
    int64_t until_us = clock_now_us() + WORKERS_GRACE_US;
    while (!pool_is_idle(rooms->jobs.pool) || !pool_is_idle(rooms->feeds.pool)) {
        if (clock_now_us() > until_us)
            return false;
        usleep(US_PER_MS);
    }
    return true;
}

bool rooms_end(struct rooms *rooms, struct job *arrivals)
{
    static const struct error reason = {.text = "the server is stopping"};
    feeds_end(&rooms->feeds, &reason);
    bool idle = await_workers(rooms);
    jobs_admit(&rooms->jobs, arrivals);
    jobs_cancel(&rooms->jobs, &reason);
    return idle;
}
