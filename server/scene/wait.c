#include "server/scene/wait.h"

#define WINDOW_POLL_US (50 * US_PER_MS)
#define KEEP_AFTER_US (200 * US_PER_MS) /* sooner than a caret first goes off */
#define ANSWER_US US_PER_S
#define HURRIED_GRABS_MAX 8

/* What WAIT_AUTO stands for. docs/performance.md has the benchmark behind them. */
struct times {
    int stable_ms, react_ms;
};
static const struct times seen_at_rest = {120, 180}, by_pixels = {300, 500};

/* When the whole wait is done, or INT64_MAX if that is not known yet. */
static int64_t idle_done_us(const struct idle_wait *idle, int64_t pixels_us)
{
    return idle->confirmed_us >= later_us(pixels_us, idle->rested_us) ? idle->confirmed_us
                                                                      : INT64_MAX;
}

/* Returns NULL if there is nothing to see. */
static struct activity *sample(struct scene *scene, int64_t since_us)
{
    struct activity *activity = display_programs(&scene->display);
    int64_t next_us =
        activity ? activity_sample(activity, since_us, scene->scheduler->now_us) : INT64_MAX;
    scheduler_wake_at(scene->scheduler, next_us);
    return next_us == INT64_MAX ? NULL : activity;
}

bool idle_find_restless(struct scene *scene, int64_t since_us)
{
    struct activity *activity = sample(scene, since_us);
    return !activity || activity_find_restless(activity, since_us);
}

static void take_report(const struct scene *scene, struct idle_wait *idle)
{
    struct activity_query query = {idle->began_us, idle->excuses_restless};
    struct activity_report report = activity_report(scene->display.programs, query);
    idle->sees_all = report.complete;
    idle->rested_us = later_us(report.worked_us, report.watched_since_us) + ACTIVITY_IDLE_US;
    if (idle->follows_actions)
        idle->rested_us = later_us(idle->rested_us, idle->began_us + ACTIVITY_IDLE_US);
    int64_t now_us = scene->scheduler->now_us;
    idle->state = now_us < report.worked_us + ACTIVITY_IDLE_US   ? PROGRAMS_BUSY
                  : report.complete && now_us >= idle->rested_us ? PROGRAMS_IDLE
                                                                 : PROGRAMS_UNKNOWN;
}

static void idle_follow(struct scene *scene, struct idle_wait *idle, int timeout_ms)
{
    /* The grab that ends the wait makes work for the display's server. */
    if (idle->is_grabbing)
        return;
    idle->state = PROGRAMS_UNKNOWN;
    /* With no action to count from, only time tells a program that never rests. */
    idle->excuses_restless =
        !idle->follows_actions &&
        scene->scheduler->now_us >= idle->began_us + timeout_ms * US_PER_MS / 2;
    if (sample(scene, idle->began_us))
        take_report(scene, idle);
}

/* `pixels_us` is when the rest of the wait is done. */
static void idle_confirm(struct scene *scene, struct idle_wait *idle, int64_t pixels_us)
{
    int64_t now_us = scene->scheduler->now_us;
    if (idle_done_us(idle, pixels_us) == INT64_MAX &&
        scheduler_is_due(scene->scheduler, later_us(pixels_us, idle->rested_us))) {
        if (idle->rested_us) {
            activity_sample_closely(scene->display.programs, now_us);
            take_report(scene, idle);
        }
        idle->confirmed_us = now_us;
    }
    bool was_grabbing = idle->is_grabbing;
    idle->is_grabbing = idle_done_us(idle, pixels_us) != INT64_MAX;
    if (was_grabbing && !idle->is_grabbing)
        scheduler_wake_now(scene->scheduler);
}

static struct times times_of(const struct wait *wait)
{
    struct times times = wait->idle.sees_all ? seen_at_rest : by_pixels;
    if (wait->follows_typing) /* a search field acts once the typing pauses, by a timer */
        times.stable_ms = by_pixels.stable_ms;
    if (wait->options.change.stable_ms != WAIT_AUTO)
        times.stable_ms = wait->options.change.stable_ms;
    if (wait->options.react_ms != WAIT_AUTO)
        times.react_ms = wait->options.react_ms;
    return times;
}

/* When a view that has changed will have been still for long enough. */
static int64_t still_us(const struct wait *wait)
{
    int stable_ms = times_of(wait).stable_ms;
    return stable_ms ? detector_still_since_us(&wait->detector) + stable_ms * US_PER_MS
                     : wait->began_us;
}

/* When the pixels give an outcome, if nothing more changes. */
static int64_t pixels_done_us(const struct wait *wait)
{
    if (wait->detector.quiet_since_us)
        return wait->unmatched ? INT64_MAX : still_us(wait);
    if (!wait->expects_reaction || wait->detector.doubt.kind == CHANGE_IN_DOUBT)
        return INT64_MAX;
    return wait->began_us + times_of(wait).react_ms * US_PER_MS;
}

static int64_t done_us(const struct wait *wait)
{
    int64_t pixels_us = pixels_done_us(wait);
    return wait->options.idle ? idle_done_us(&wait->idle, pixels_us) : pixels_us;
}

static int64_t due_us(const struct wait *wait)
{
    return earlier_us(done_us(wait), wait->began_us + wait->options.timeout_ms * US_PER_MS);
}

int wait_for_window(struct scene *scene, const struct wait_options *options, int64_t asked_us,
                    int64_t *next_us, struct error *err)
{
    struct scheduler *scheduler = scene->scheduler;
    int64_t deadline_us = asked_us + options->timeout_ms * US_PER_MS;
    if (scheduler->now_us >= deadline_us)
        return error_set(err,
                         options->on_timeout == ON_TIMEOUT_FAIL ? FAULT_TIMEOUT : FAULT_NO_WINDOW,
                         "%s, after the timeout of %d ms", err->text, options->timeout_ms);
    *next_us = earlier_us(scheduler->now_us + WINDOW_POLL_US, deadline_us);
    scheduler_wake_at(scheduler, *next_us);
    return 0;
}

bool wait_outlives_window(const struct wait *wait, const struct view_params *params, int status)
{
    return (status == FAULT_NO_WINDOW || status == FAULT_HIDDEN) && params->title[0] &&
           wait_is_asked(&wait->options) && !wait->options.has_after && !wait->expects_reaction;
}

int wait_start(struct scene *scene, struct wait *wait, struct shared_surface *shared,
               const struct view_params *params, int64_t asked_us, struct error *err)
{
    struct view_params watched = *params;
    watched.shape.cursor = false;
    wait_count_from(wait, asked_us);
    return views_acquire(scene, shared, &watched, &wait->view, err);
}

bool wait_has_work(const struct wait *wait)
{
    const struct shared_surface *shared = wait->view->shared;
    return wait->checked_seq != shared->surface.seq || wait->options.idle ||
           shared->fresh_us >= due_us(wait);
}

static int refresh(struct scene *scene, struct wait *wait, struct error *err)
{
    int status = views_refresh(scene, wait->view, err);
    if (status < 0 || !detector_keeps_picture(&wait->options.change))
        return status;
    return views_claim(scene, &wait->claim, 1, &wait->view->view.geometry, err);
}

int wait_expect_reaction(struct scene *scene, struct wait *wait, struct error *err)
{
    wait->expects_reaction = true;
    if (wait->options.has_after)
        return 0;
    surfaces_keep_frame(scene, wait->view->shared);
    int status = refresh(scene, wait, err);
    return status < 0 ? status
                      : detector_await_change(&wait->detector, &wait->view->view,
                                              &wait->options.change, err);
}

/* A caret is recognised only on a picture that has been kept. */
static void keep_still_picture(struct scene *scene, struct wait *wait)
{
    int64_t since_us = wait->detector.quiet_since_us;
    if (!wait->checked_seq || (since_us != wait->kept_still_us &&
                               scheduler_is_due(scene->scheduler, since_us + KEEP_AFTER_US))) {
        surfaces_keep_frame(scene, wait->view->shared);
        wait->kept_still_us = since_us;
    }
}

static int detect_change(struct scene *scene, struct wait *wait, struct error *err)
{
    const struct wait_options *options = &wait->options;
    struct shared_surface *shared = wait->view->shared;
    struct view *view = &wait->view->view;
    int status = refresh(scene, wait, err);
    if (status >= 0)
        status = frame_cache_follow_carets(&shared->cache, &shared->surface,
                                           scene->scheduler->now_us, err);
    if (status >= 0 && options->has_after && !wait->checked_seq)
        status = detector_await_change_after(&wait->detector, view, &shared->cache, options->after,
                                             &options->change, err);
    if (status >= 0)
        status = detector_update(&wait->detector, view, &shared->cache.carets, &options->change,
                                 clock_now_us(), err);
    if (status < 0)
        return status;
    keep_still_picture(scene, wait);
    wait->checked_seq = shared->surface.seq;
    if (wait->detector.doubt.kind == CHANGE_IN_DOUBT)
        scheduler_wake_at(scene->scheduler, wait->detector.doubt.until_us);
    return 0;
}

static int time_out(const struct wait *wait, struct error *err)
{
    if (wait->options.on_timeout == ON_TIMEOUT_PICTURE)
        return WAIT_TIMED_OUT;
    struct wait_report report = wait_report(wait);
    const char *unmet = wait->unmatched                    ? "view did not match the baseline"
                        : report.moving                    ? "view did not settle"
                        : report.programs == PROGRAMS_BUSY ? "programs did not stop working"
                        : report.changed                   ? "programs were not seen at rest"
                                                           : "view did not change";
    return error_set(err, FAULT_TIMEOUT, "the %s within the timeout of %d ms", unmet,
                     wait->options.timeout_ms);
}

/* The answer to input is not held back by the cap on frames. A video elsewhere on the screen must
 * not lift that for long. */
static void hurry_answer(struct scene *scene, struct wait *wait)
{
    if (scene->scheduler->now_us < scene->input_us + ANSWER_US &&
        wait->hurried_grabs < HURRIED_GRABS_MAX)
        wait->hurried_grabs += surfaces_hurry(scene, wait->view->shared);
}

int wait_check(struct scene *scene, struct wait *wait, struct error *err)
{
    const struct wait_options *options = &wait->options;
    int status = detect_change(scene, wait, err);
    if (status < 0)
        return status;
    bool changed = wait->detector.quiet_since_us;
    if (changed && !wait->unmatched && options->change.stable_ms == 0 && !options->idle)
        return WAIT_MET;
    if (!changed)
        hurry_answer(scene, wait);
    if (options->idle) {
        idle_follow(scene, &wait->idle, options->timeout_ms);
        idle_confirm(scene, &wait->idle, pixels_done_us(wait));
    }
    /* Its time is up only once the source has told of all that was drawn until then. */
    struct shared_surface *shared = wait->view->shared;
    if (!scheduler_is_due(scene->scheduler, due_us(wait)) ||
        !surfaces_freshen(shared, due_us(wait)))
        return WAIT_PENDING;
    if (shared->fresh_us >= done_us(wait))
        return changed ? WAIT_MET : WAIT_UNCHANGED;
    return time_out(wait, err);
}

struct wait_report wait_report(const struct wait *wait)
{
    bool changed = wait->detector.quiet_since_us;
    return (struct wait_report){
        .changed = changed,
        .moving = changed && wait->view->shared->fresh_us < still_us(wait),
        .programs = wait->options.idle ? wait->idle.state : PROGRAMS_NOT_ASKED,
    };
}

void wait_drop_engine(struct scene *scene, struct wait *wait)
{
    detector_release(&wait->detector, scene->engine);
    claim_release(&wait->claim);
}

void wait_release(struct scene *scene, struct wait *wait)
{
    wait_drop_engine(scene, wait);
    views_release(scene, &wait->view);
    *wait = (struct wait){.options = wait->options};
}
