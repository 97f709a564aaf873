#include "server/commands/intake.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "server/commands/interruption.h"
#include "server/commands/progress.h"
#include "server/scene/pasts.h"
#include "server/scene/windows.h"

#define IDLE_US US_PER_S

static int open_view(struct intake *intake, uint32_t window, const struct view_params *params,
                     struct error *err)
{
    struct shared_surface *shared = surfaces_hold(&intake->scene, window);
    if (!shared)
        return error_no_memory(err);
    int status = views_acquire(&intake->scene, shared, params, &intake->shared_view, err);
    surfaces_release(&intake->scene, shared);
    if (status == 0)
        intake->view = &intake->shared_view->view;
    return status;
}

/* With --stable, it waits for a window of that title. */
static int find_window(struct intake *intake, uint32_t *window, struct error *err)
{
    struct scene *scene = &intake->scene;
    const struct settings *settings = scene->settings;
    bool waits = settings->view.title[0] && wait_is_asked(&settings->wait);
    do {
        scheduler_begin_turn(&intake->scheduler);
        int status = windows_find(scene, &settings->view, window, err);
        if (status != FAULT_NO_WINDOW || !waits)
            return status;
        status = wait_for_window(scene, &settings->wait, intake->opened_us, &(int64_t){0}, err);
        if (status < 0)
            return status;
    } while (scene_sleep(scene, intake->interruption_fd));
    return error_set(err, FAULT_CANCELLED, "interrupted before the window had come");
}

int intake_open(struct intake *intake, const struct settings *settings, bool cursor,
                struct error *err)
{
    *intake = (struct intake){.scene = {settings, &intake->scheduler, &intake->budget,
                                        .stats = stats_new(&intake->budget)},
                              .scheduler.wake_fd = -1};
    if (!intake->scene.stats)
        return error_no_memory(err);
    intake->interruption_fd = interruption_catch(err);
    if (intake->interruption_fd < 0)
        return intake->interruption_fd;
    struct view_params params = settings_default_view(settings, cursor);
    struct source_options options = settings_source_options(settings);
    options.cancel_fd = intake->interruption_fd;
    options.paced = settings->wait.change.stable_ms > 0;
    /* A source confined to a window only goes offline when that closes, and we want to end. */
    uint32_t window = SOURCE_ROOT;
    if (settings->view.window || settings->view.title[0]) {
        params.shape.crop = options.confinement.crop;
        options.confinement = (struct confinement){0};
    }
    int status = scene_open(&intake->scene, options, err);
    intake->opened_us = clock_now_us();
    if (status == 0)
        status = find_window(intake, &window, err);
    return status < 0 ? status : open_view(intake, window, &params, err);
}

void intake_close(struct intake *intake)
{
    views_release(&intake->scene, &intake->shared_view);
    idle_close(&intake->scene);
    scene_close(&intake->scene);
    stats_free(intake->scene.stats);
}

/* Returns 1 if the view shows a new frame, else 0. */
static int take_frame(struct intake *intake, struct error *err)
{
    const struct shared_surface *shared = intake->shared_view->shared;
    bool away = intake->frame_count > 0 &&
                (shared->status == FAULT_NO_WINDOW || shared->status == FAULT_HIDDEN);
    if (away || shared->status == FAULT_OFFLINE)
        return 0;
    int status = views_refresh(&intake->scene, intake->shared_view, err);
    if (status < 0)
        return status;
    bool grabbed = shared->frame_count != intake->taken_frames;
    bool changed = intake->view->version != intake->taken_version;
    intake->taken_frames = shared->frame_count;
    intake->taken_version = intake->view->version;
    if (!(source_status(intake->scene.source)->live ? changed : grabbed))
        return 0;
    intake->time_us = grabbed ? shared->frame_us : intake->scheduler.now_us;
    if (intake->frame_count++ == 0)
        intake->first_time_us = intake->time_us;
    return 1;
}

static int finish(struct intake *intake, struct error *err)
{
    const struct source_status *source = source_status(intake->scene.source);
    const char *remark = source->error.text;
    progress_erase();
    if (source->skipped_frames > 0)
        log_line("warning: corrupt frames skipped: %" PRIu64, source->skipped_frames);
    if (intake->frame_count == 0 && interruption_came())
        return error_set(err, FAULT_CANCELLED, "interrupted before the first picture");
    if (source->failed || intake->frame_count == 0)
        return error_set(err, FAULT_FAILED, "%s", *remark ? remark : "the source holds no picture");
    if (source->ended && *remark)
        log_line("warning: %s", remark);
    if (source->live)
        intake->time_us = clock_now_us();
    return INTAKE_END;
}

/* Returns whether the display has just gone offline. */
static bool report_outage(struct intake *intake)
{
    const struct source_status *source = source_status(intake->scene.source);
    if (intake->offline == !source->online)
        return false;
    intake->offline = !source->online;
    progress_erase();
    if (intake->offline)
        log_line("waiting for the source: %s", source->error.text);
    else
        log_line("the source is back");
    return intake->offline;
}

/* Whether a first picture is worth waiting for. */
static bool is_coming(struct intake *intake)
{
    const struct error *why = &source_status(intake->scene.source)->error;
    if (why->cause == FAULT_ASKING && !intake->has_told_of_asking)
        log_line("%s", why->text);
    intake->has_told_of_asking |= why->cause == FAULT_ASKING;
    return why->cause == FAULT_ASKING || why->cause == FAULT_PENDING;
}

int intake_next(struct intake *intake, struct error *err)
{
    struct scene *scene = &intake->scene;
    struct scheduler *scheduler = &intake->scheduler;
    const struct source_status *source = source_status(scene->source);
    for (scheduler_wake_now(scheduler); scene_sleep(scene, intake->interruption_fd);) {
        scheduler_begin_turn(scheduler);
        scene_capture(scene, false);
        int status = take_frame(intake, err);
        if (status != 0)
            return status < 0 ? status : INTAKE_FRAME;
        if (source->ended || intake->shared_view->shared->status == FAULT_NO_WINDOW ||
            (source->live && !source->online && intake->frame_count == 0 && !is_coming(intake)))
            break;
        if (source->live && intake->frame_count > 0 &&
            (report_outage(intake) || scheduler_is_due(scheduler, intake->time_us + IDLE_US))) {
            intake->time_us = scheduler->now_us;
            return INTAKE_IDLE;
        }
        scene_schedule(scene);
    }
    return finish(intake, err);
}

static int judge_until_done(struct intake *intake, struct wait *wait, struct error *err)
{
    struct scene *scene = &intake->scene;
    for (scheduler_wake_now(&intake->scheduler); scene_sleep(scene, intake->interruption_fd);) {
        scheduler_begin_turn(&intake->scheduler);
        scene_capture(scene, false);
        int outcome = wait_check(scene, wait, err);
        if (outcome != WAIT_PENDING)
            return outcome;
        surfaces_update_caches(scene);
        scene_schedule(scene);
    }
    return error_set(err, FAULT_CANCELLED, "interrupted before the picture had settled");
}

static int wait_on_view(struct intake *intake, struct wait *wait, struct error *err)
{
    struct scene *scene = &intake->scene;
    int status = intake_next(intake, err);
    if (status < 0)
        return status;
    struct shared_view *view = intake->shared_view;
    /* The search for a window counts, but not the time that a person takes to allow the capture. */
    int64_t asked_us = scene->settings->view.title[0] ? intake->opened_us : clock_now_us();
    int outcome = wait_start(scene, wait, view->shared, &view->params, asked_us, err);
    if (outcome == 0)
        outcome = judge_until_done(intake, wait, err);
    wait_release(scene, wait);
    status = outcome < 0 ? outcome : views_refresh(scene, view, err);
    return status < 0 ? status : outcome;
}

static int open_next_window(struct intake *intake, struct error *err)
{
    struct view_params params = intake->shared_view->params;
    views_release(&intake->scene, &intake->shared_view);
    views_tidy(&intake->scene);
    intake->frame_count = 0;
    uint32_t window;
    int status = find_window(intake, &window, err);
    return status < 0 ? status : open_view(intake, window, &params, err);
}

int intake_wait(struct intake *intake, const struct wait_options *terms, struct error *err)
{
    struct wait wait = {.options = *terms};
    for (;;) {
        int outcome = wait_on_view(intake, &wait, err);
        if (!wait_outlives_window(&wait, &intake->scene.settings->view, outcome))
            return outcome;
        int status = open_next_window(intake, err);
        if (status < 0)
            return status;
    }
}

void intake_show_progress(const struct intake *intake, const char *remark)
{
    progress_show("frame %" PRIu64 " at %.1f s, on %s%s", intake->frame_count,
                  (double)(intake->time_us - intake->first_time_us) / US_PER_S,
                  intake->scene.engine->name, remark);
}
