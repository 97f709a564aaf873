#include "server/loop/pipeline.h"

#include <malloc.h>
#include <string.h>
#include <unistd.h>

#include "lib/analysis.h"
#include "server/jobs/tracing.h"
#include "server/scene/view_files.h"

#define WORKERS_GRACE_US (200 * US_PER_MS)

int pipeline_open(struct pipeline *pipeline, int cancel_fd, struct error *err)
{
    struct scene *scene = &pipeline->scene;
    scene->scheduler = &pipeline->scheduler;
    pipeline->status.confined = settings_confined(scene->settings);
    pipeline->status.control = scene->settings->control;
    pipeline->status.view = settings_default_view(scene->settings, true).shape;
    pipeline->status.history_s = scene->settings->history_s;
    struct source_options options = settings_source_options(scene->settings);
    options.paced = true;
    options.cancel_fd = cancel_fd;
    int status = scene_open(scene, options, err);
    if (status < 0)
        return status;
    scene->root->watchers++; /* the statistics follow the screen even with no client */
    status = feeds_open(&pipeline->feeds, scene, err);
    pipeline->jobs = (struct jobs){scene, &pipeline->feeds};
    return status < 0 ? status : pool_new(&pipeline->jobs.pool, pipeline->scheduler.wake_fd, err);
}

void pipeline_close(struct pipeline *pipeline)
{
    pool_free(pipeline->jobs.pool);
    feeds_close(&pipeline->feeds);
    scene_close(&pipeline->scene);
}

static void log_source(struct logger log, const struct source_status *source)
{
    const char *cause = source->error.text;
    if (source->online)
        log_to(log, "source: %s, %dx%d, by %s%s%s", source->kind, source->width, source->height,
               source->method, cause[0] ? ": " : "", cause);
    else
        log_to(log, "source: %s, offline: %s", source->kind, cause[0] ? cause : "no picture yet");
}

static void publish_status(struct pipeline *pipeline)
{
    const struct scene *scene = &pipeline->scene;
    struct server_status *status = &pipeline->status;
    const struct source_status *source = source_status(scene->display.source);
    if (pipeline->announced && (source->online != status->source.online ||
                                strcmp(source->error.text, status->source.error.text) != 0))
        log_source(scene->settings->log, source);
    status->source = *source;
    status->engine_name = scene->engine->name;
    memcpy(status->engine_device, scene->engine->device, sizeof status->engine_device);
    status->fallback_reason = scene->fallback_reason;
    status->uploaded_bytes = pipeline->earlier_uploaded_bytes + scene->engine->uploaded_bytes;
    status->readback_bytes = pipeline->earlier_readback_bytes + scene->engine->readback_bytes;
    status->changed_us = scene->root->changed_us;
    status->blank = pipeline->blank.blank;
    status->drafted_clients = pipeline->feeds.encoder_count;
    status->views = views_count(scene);
    struct replay *replay = pipeline->feeds.replay;
    status->history_bytes = replay ? replay_trim(replay, pipeline->scheduler.now_us) : 0;
    stats_set_status(scene->stats, status);
}

void pipeline_announce(struct pipeline *pipeline)
{
    const struct server_status *status = &pipeline->status;
    struct logger log = pipeline->scene.settings->log;
    int choice = pipeline->scene.settings->engine;
    publish_status(pipeline);
    log_source(log, &status->source);
    if (status->fallback_reason.text[0])
        log_to(log, "engine: %s, since %s", status->engine_name, status->fallback_reason.text);
    else if (choice == ENGINE_AUTO)
        log_to(log, "engine: %s on %s, since that GPU works", status->engine_name,
               status->engine_device);
    else
        log_to(log, "engine: %s on %s, since --engine is %s", status->engine_name,
               status->engine_device, engine_choice_names[choice]);
    pipeline->announced = true;
}

static void replace_engine(struct pipeline *pipeline, struct engine *engine)
{
    struct scene *scene = &pipeline->scene;
    pipeline->earlier_uploaded_bytes = scene->engine->uploaded_bytes;
    pipeline->earlier_readback_bytes = scene->engine->readback_bytes;
    jobs_drop_engine(&pipeline->jobs);
    feeds_drop_engine(&pipeline->feeds);
    scene_replace_engine(scene, engine);
}

static int fall_back_to_cpu(struct pipeline *pipeline, struct error *err)
{
    struct scene *scene = &pipeline->scene;
    error_set(err, FAULT_FAILED, "the %s engine failed: %s", scene->engine->name,
              scene->engine_fault.text);
    if (scene->settings->engine != ENGINE_AUTO)
        return FAULT_FAILED;
    scene->fallback_reason = *err;
    struct engine *cpu;
    int status = engine_open_cpu(&cpu, CPU_BEST, scene->settings->threads, err);
    if (status < 0)
        return status;
    replace_engine(pipeline, cpu);
    if (pipeline->announced)
        log_to(scene->settings->log, "engine: %s, since %s", cpu->name,
               scene->fallback_reason.text);
    return 0;
}

/* A program's frames are coded where they lie. */
static int follow_frames_to_gpu(struct pipeline *pipeline, struct error *err)
{
    const struct source_status *source = source_status(pipeline->scene.display.source);
    if (!source->needs_gpu || pipeline->scene.engine->ops->borrow)
        return 0;
    struct engine *cuda;
    int status = engine_open_cuda(&cuda, source->gpu, err);
    if (status == 0)
        replace_engine(pipeline, cuda);
    return status;
}

#define SAMPLED_ROW_STEP 16
#define REST_PER_WORK 1000
#define SHORTEST_REST_US (100 * US_PER_MS)
#define LONGEST_REST_US (2 * US_PER_S)

static void add_to_commonest(uint32_t counts[256], uint32_t amount)
{
    int commonest = 0;
    for (int level = 1; level < 256; level++) {
        if (counts[level] > counts[commonest])
            commonest = level;
    }
    counts[commonest] += amount;
}

/* Whether the picture would be blank if all but every `step`th row were of the commonest colour. */
static int rows_are_blank(struct engine *engine, const struct pixels *picture, int step,
                          struct error *err)
{
    struct pixels rows = *picture;
    rows.pitch_bytes *= step;
    rows.height = divide_up(picture->height, step);
    struct histogram histogram;
    int status = engine->ops->histogram(engine, &rows, (struct segment_limits){0}, &histogram, err);
    if (status < 0)
        return status;
    uint32_t unseen = (uint32_t)((picture->height - rows.height) * picture->width);
    uint32_t *const channels[] = {histogram.red, histogram.green, histogram.blue, histogram.luma,
                                  histogram.hsv};
    for (size_t i = 0; i < COUNT_OF(channels); i++)
        add_to_commonest(channels[i], unseen);
    histogram.segments[SEGMENT_DARK] += unseen;
    return histogram_is_blank(&histogram);
}

/* It takes only a small share of the loop's time. */
static void blank_follow(struct blank_watch *watch, struct scene *scene)
{
    const struct surface *surface = &scene->root->surface;
    if (scene->root->status < 0 || surface->seq == watch->seq ||
        !scheduler_is_due(scene->scheduler, watch->due_us))
        return;
    int64_t began_us = clock_now_us();
    struct error err;
    /* A few rows are enough to prove that an ordinary screen is not blank. */
    int blank = rows_are_blank(scene->engine, &surface->picture, SAMPLED_ROW_STEP, &err);
    if (blank > 0)
        blank = rows_are_blank(scene->engine, &surface->picture, 1, &err);
    if (blank < 0 && scene_blames_engine(scene, &err))
        return;
    int64_t rest_us = (clock_now_us() - began_us) * REST_PER_WORK;
    rest_us = earlier_us(later_us(rest_us, SHORTEST_REST_US), LONGEST_REST_US);
    *watch = (struct blank_watch){blank > 0, surface->seq, began_us + rest_us};
}

#define TRIM_INTERVAL_US (2 * US_PER_S)
#define TRIMS_FOR_US (60 * US_PER_S) /* by then idle views and connections have gone too */

/* malloc keeps what has been freed, and so would always hold as much as at the busiest moment. */
static void trim_memory(struct pipeline *pipeline, bool has_arrivals)
{
    struct engine *engine = pipeline->scene.engine;
    const struct feed *feed = pipeline->feeds.list;
    int64_t now_us = pipeline->scheduler.now_us;
    if (has_arrivals || pipeline->jobs.list || (feed && (feed->next || !feed->replay)))
        pipeline->used_us = now_us;
    bool is_quiet = now_us >= pipeline->used_us + TRIM_INTERVAL_US;
    if (now_us >= pipeline->trim_due_us) {
        if (is_quiet && engine->ops->trim)
            engine->ops->trim(engine);
        if (is_quiet)
            bytes_free(&pipeline->feeds.packer.scratch);
        malloc_trim(0);
        pipeline->trim_due_us = now_us + TRIM_INTERVAL_US;
    }
    if (now_us < pipeline->used_us + TRIMS_FOR_US)
        scheduler_wake_at(&pipeline->scheduler, pipeline->trim_due_us);
}

static void use_slice(struct pipeline *pipeline)
{
    struct slice *slice = &pipeline->scheduler.slice;
    slice_open(slice, clock_now_us());
    if (!slice->jobs_first)
        feeds_run_others(&pipeline->feeds);
    jobs_run(&pipeline->jobs);
    if (slice->jobs_first)
        feeds_run_others(&pipeline->feeds);
    slice_close(slice, clock_now_us());
}

int pipeline_turn(struct pipeline *pipeline, struct job *arrivals, struct error *err)
{
    struct scene *scene = &pipeline->scene;
    scheduler_begin_turn(&pipeline->scheduler);
    scene_capture(scene, jobs_admit(&pipeline->jobs, arrivals));
    if (pipeline->jobs.input_queue)
        scene->input_us = pipeline->scheduler.now_us;
    /* Whoever learns of a change from a stream or an answer finds it in the statistics as well. */
    publish_status(pipeline);
    feeds_run_leading(&pipeline->feeds);
    use_slice(pipeline);
    if (!scene->engine->broken)
        surfaces_update_caches(scene);
    if (!scene->engine->broken)
        png_prefetch_run(scene);
    views_tidy(scene);
    if (!scene->engine->broken)
        blank_follow(&pipeline->blank, scene);
    int status = scene->engine->broken ? fall_back_to_cpu(pipeline, err)
                                       : follow_frames_to_gpu(pipeline, err);
    trim_memory(pipeline, arrivals);
    surfaces_schedule(scene);
    publish_status(pipeline);
    return status;
}

static bool await_workers(struct pipeline *pipeline)
{
    int64_t until_us = clock_now_us() + WORKERS_GRACE_US;
    while (!pool_is_idle(pipeline->jobs.pool) || !pool_is_idle(pipeline->feeds.pool)) {
        if (clock_now_us() > until_us)
            return false;
        usleep(US_PER_MS);
    }
    return true;
}

bool pipeline_end(struct pipeline *pipeline, struct job *arrivals)
{
    static const struct error reason = {.text = "the server is stopping"};
    tracing_cancel(&pipeline->jobs, &reason);
    feeds_end(&pipeline->feeds, &reason);
    bool idle = await_workers(pipeline);
    jobs_admit(&pipeline->jobs, arrivals);
    jobs_cancel(&pipeline->jobs, &reason);
    return idle;
}
