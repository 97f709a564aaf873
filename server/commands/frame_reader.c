#include "server/commands/frame_reader.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/log.h"
#include "server/commands/interruption.h"

#define IDLE_US US_PER_S

static int open_view(struct frame_reader *reader, uint32_t window, const struct view_params *params,
                     struct error *err)
{
    struct shared_surface *shared = surfaces_hold(&reader->scene, window);
    if (!shared)
        return error_no_memory(err);
    int status = views_acquire(&reader->scene, shared, params, &reader->shared_view, err);
    surfaces_release(&reader->scene, shared);
    if (status == 0)
        reader->view = &reader->shared_view->view;
    return status;
}

/* With --stable, it waits for a window of that title. */
static int find_window(struct frame_reader *reader, uint32_t *window, struct error *err)
{
    struct scene *scene = &reader->scene;
    const struct settings *settings = scene->settings;
    bool waits = settings->view.title[0] && wait_is_asked(&settings->wait);
    do {
        scheduler_begin_turn(&reader->scheduler);
        int status = display_find_window(&scene->display, &settings->view, window, err);
        if (status != FAULT_NO_WINDOW || !waits)
            return status;
        status = wait_for_window(scene, &settings->wait, reader->opened_us, &(int64_t){0}, err);
        if (status < 0)
            return status;
    } while (scene_sleep(scene, reader->interruption_fd));
    return error_set(err, FAULT_CANCELLED, "interrupted before the window had come");
}

int frame_reader_open(struct frame_reader *reader, const struct settings *settings, bool cursor,
                      struct error *err)
{
    *reader = (struct frame_reader){.scene = {settings, &reader->scheduler, &reader->budget,
                                              .stats = stats_new(&reader->budget)},
                                    .scheduler.wake_fd = -1};
    if (!reader->scene.stats)
        return error_no_memory(err);
    reader->interruption_fd = interruption_catch(err);
    if (reader->interruption_fd < 0)
        return reader->interruption_fd;
    struct view_params params = settings_default_view(settings, cursor);
    struct source_options options = settings_source_options(settings);
    options.cancel_fd = reader->interruption_fd;
    options.paced = settings->wait.change.stable_ms > 0;
    /* A source confined to a window only goes offline when that closes, and we want to end. */
    uint32_t window = SOURCE_ROOT;
    if (settings->view.window || settings->view.title[0]) {
        params.shape.crop = options.confinement.crop;
        options.confinement = (struct confinement){0};
    }
    int status = scene_open(&reader->scene, options, err);
    reader->opened_us = clock_now_us();
    if (status == 0)
        status = find_window(reader, &window, err);
    return status < 0 ? status : open_view(reader, window, &params, err);
}

void frame_reader_close(struct frame_reader *reader)
{
    views_release(&reader->scene, &reader->shared_view);
    scene_close(&reader->scene);
    free(reader->scene.stats);
}

/* Returns 1 if the view shows a new frame, else 0. */
static int take_frame(struct frame_reader *reader, struct error *err)
{
    const struct shared_surface *shared = reader->shared_view->shared;
    bool away = reader->frame_count > 0 &&
                (shared->status == FAULT_NO_WINDOW || shared->status == FAULT_HIDDEN);
    if (away || shared->status == FAULT_OFFLINE)
        return 0;
    int status = views_refresh(&reader->scene, reader->shared_view, err);
    if (status < 0)
        return status;
    bool grabbed = shared->frame_count != reader->taken_frames;
    bool changed = reader->view->version != reader->taken_version;
    reader->taken_frames = shared->frame_count;
    reader->taken_version = reader->view->version;
    if (!(source_status(reader->scene.display.source)->live ? changed : grabbed))
        return 0;
    reader->time_us = grabbed ? shared->frame_us : reader->scheduler.now_us;
    if (reader->frame_count++ == 0)
        reader->first_time_us = reader->time_us;
    return 1;
}

static int finish(struct frame_reader *reader, struct error *err)
{
    const struct source_status *source = source_status(reader->scene.display.source);
    const char *remark = source->error.text;
    if (source->skipped_frames > 0)
        log_line("warning: corrupt frames skipped: %" PRIu64, source->skipped_frames);
    if (reader->frame_count == 0 && interruption_came())
        return error_set(err, FAULT_CANCELLED, "interrupted before the first picture");
    if (source->failed || reader->frame_count == 0)
        return error_set(err, FAULT_FAILED, "%s", *remark ? remark : "the source holds no picture");
    if (source->ended && *remark)
        log_line("warning: %s", remark);
    if (source->live)
        reader->time_us = clock_now_us();
    return FRAME_END;
}

/* Returns whether the display has just gone offline. */
static bool report_outage(struct frame_reader *reader)
{
    const struct source_status *source = source_status(reader->scene.display.source);
    if (reader->offline == !source->online)
        return false;
    reader->offline = !source->online;
    if (reader->offline)
        log_line("waiting for the source: %s", source->error.text);
    else
        log_line("the source is back");
    return reader->offline;
}

/* Whether a first picture is worth waiting for. */
static bool is_coming(struct frame_reader *reader)
{
    const struct error *why = &source_status(reader->scene.display.source)->error;
    if (why->cause == FAULT_ASKING && !reader->logged_asking)
        log_line("%s", why->text);
    reader->logged_asking |= why->cause == FAULT_ASKING;
    return why->cause == FAULT_ASKING || why->cause == FAULT_PENDING;
}

int frame_reader_next(struct frame_reader *reader, struct error *err)
{
    struct scene *scene = &reader->scene;
    struct scheduler *scheduler = &reader->scheduler;
    const struct source_status *source = source_status(scene->display.source);
    for (scheduler_wake_now(scheduler); scene_sleep(scene, reader->interruption_fd);) {
        scheduler_begin_turn(scheduler);
        scene_capture(scene, false);
        int status = take_frame(reader, err);
        if (status != 0)
            return status < 0 ? status : FRAME_NEW;
        if (source->ended || reader->shared_view->shared->status == FAULT_NO_WINDOW ||
            (source->live && !source->online && reader->frame_count == 0 && !is_coming(reader)))
            break;
        if (source->live && reader->frame_count > 0 &&
            (report_outage(reader) || scheduler_is_due(scheduler, reader->time_us + IDLE_US))) {
            reader->time_us = scheduler->now_us;
            return FRAME_IDLE;
        }
        surfaces_schedule(scene);
    }
    return finish(reader, err);
}

static int check_until_done(struct frame_reader *reader, struct wait *wait, struct error *err)
{
    struct scene *scene = &reader->scene;
    for (scheduler_wake_now(&reader->scheduler); scene_sleep(scene, reader->interruption_fd);) {
        scheduler_begin_turn(&reader->scheduler);
        scene_capture(scene, false);
        int outcome = wait_check(scene, wait, err);
        if (outcome != WAIT_PENDING)
            return outcome;
        surfaces_update_caches(scene);
        surfaces_schedule(scene);
    }
    return error_set(err, FAULT_CANCELLED, "interrupted before the picture had settled");
}

static int wait_on_view(struct frame_reader *reader, struct wait *wait, struct error *err)
{
    struct scene *scene = &reader->scene;
    int status = frame_reader_next(reader, err);
    if (status < 0)
        return status;
    struct shared_view *view = reader->shared_view;
    /* The search for a window counts, but not the time that a person takes to allow the capture. */
    int64_t asked_us = scene->settings->view.title[0] ? reader->opened_us : clock_now_us();
    int outcome = wait_start(scene, wait, view->shared, &view->params, asked_us, err);
    if (outcome == 0)
        outcome = check_until_done(reader, wait, err);
    wait_release(scene, wait);
    status = outcome < 0 ? outcome : views_refresh(scene, view, err);
    return status < 0 ? status : outcome;
}

static int open_next_window(struct frame_reader *reader, struct error *err)
{
    struct view_params params = reader->shared_view->params;
    views_release(&reader->scene, &reader->shared_view);
    views_tidy(&reader->scene);
    reader->frame_count = 0;
    uint32_t window;
    int status = find_window(reader, &window, err);
    return status < 0 ? status : open_view(reader, window, &params, err);
}

int frame_reader_wait(struct frame_reader *reader, struct error *err)
{
    struct wait wait = {.options = reader->scene.settings->wait};
    for (;;) {
        int outcome = wait_on_view(reader, &wait, err);
        if (!wait_outlives_window(&wait, &reader->scene.settings->view, outcome))
            return outcome;
        int status = open_next_window(reader, err);
        if (status < 0)
            return status;
    }
}

void frame_reader_show_progress(const struct frame_reader *reader, const char *remark)
{
    progress_show("frame %" PRIu64 " at %.1f s, on %s%s", reader->frame_count,
                  (double)(reader->time_us - reader->first_time_us) / US_PER_S,
                  reader->scene.engine->name, remark);
}
