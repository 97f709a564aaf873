/* A program starts a drag only after some motion, and hears what the target says to each motion
 * only later. It drops nothing unless both have happened by the release. Much of that is done by
 * threads and processes that cannot be asked, so a drag takes its time, and pauses while they work.
 */
#include "input/drag.h"

#include "capture/programs/activity.h"

#define MIN_STEPS 24
#define MIN_PATH_MS 400
#define MIN_STEP_MS 8
#define HOVER_STEPS 8 /* over the target */
#define HOVER_STEP_MS 25
#define WORK_PATIENCE_US (3 * US_PER_S) /* in all */
#define SAMPLE_US (10 * US_PER_MS)
#define SURVEY_PATIENCE_US (300 * US_PER_MS)

struct drag {
    struct controller *controller;
    struct activity *activity;
    int64_t began_us, patience_us;
};

/* Programs that were working anyway are not waited for. */
static int survey_programs(struct drag *drag, struct error *err)
{
    int status = 0;
    for (int64_t now_us = drag->began_us;
         status == 0 && now_us < drag->began_us + SURVEY_PATIENCE_US; now_us = clock_now_us()) {
        int64_t next_us = activity_sample(drag->activity, drag->began_us, now_us);
        if (next_us == INT64_MAX || activity_find_restless(drag->activity, drag->began_us))
            break;
        status = controller_pause_until(drag->controller, next_us, err);
    }
    return status;
}

static int await_rest(struct drag *drag, struct error *err)
{
    struct activity_query query = {.began_us = drag->began_us};
    int status = 0;
    while (status == 0 && drag->patience_us > 0) {
        int64_t now_us = clock_now_us();
        activity_sample_closely(drag->activity, now_us);
        if (activity_report(drag->activity, query).worked_us < now_us)
            break;
        status = controller_pause_until(drag->controller, now_us + SAMPLE_US, err);
        drag->patience_us -= clock_now_us() - now_us;
    }
    return status;
}

static int step(struct drag *drag, struct point to, int pause_ms, struct error *err)
{
    struct controller *controller = drag->controller;
    int64_t until_us = clock_now_us() + pause_ms * US_PER_MS;
    int status = controller_move(controller, to, err);
    if (status == 0)
        status = controller_catch_up(controller, PROGRAM_PATIENCE_US, err);
    activity_sample(drag->activity, drag->began_us, clock_now_us());
    return status < 0 ? status : controller_pause_until(controller, until_us, err);
}

static int follow_path(struct drag *drag, const struct action *action, struct error *err)
{
    int lines = (int)action->point_count - 1, steps = divide_up(MIN_STEPS, lines), status = 0;
    int step_ms = max_int(MIN_PATH_MS / (lines * steps), MIN_STEP_MS);
    for (int i = 0; i < lines * steps && status == 0; i++) {
        struct point from = action->points[i / steps], to = action->points[i / steps + 1];
        double part = (double)(i % steps + 1) / steps;
        struct point at = {from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
        status = step(drag, at, step_ms, err);
        if (status == 0 && i == lines * steps / 2)
            status = await_rest(drag, err);
    }
    for (int i = 0; i < HOVER_STEPS && status == 0; i++) {
        status = step(drag, action->points[lines], HOVER_STEP_MS, err);
        if (status == 0 && i % 2)
            status = await_rest(drag, err);
    }
    return status;
}

int drag_along(struct controller *controller, const struct action *action, struct error *err)
{
    struct drag drag = {controller, activity_new(controller->options->display), clock_now_us(),
                        WORK_PATIENCE_US};
    struct hold button = {.button = action->button};
    int status = drag.activity ? survey_programs(&drag, err) : error_no_memory(err);
    if (status == 0)
        status = controller_press(controller, button, KEY_EXACT, err);
    if (status == 0)
        status = controller_catch_up(controller, PROGRAM_PATIENCE_US, err);
    if (status == 0)
        status = follow_path(&drag, action, err);
    if (status == 0)
        status = controller_release(controller, button, err);
    activity_free(drag.activity);
    if (status == 0)
        controller->seat->ops->await_drop(controller->seat);
    /* The drop has been given, however long its program takes over it. */
    if (status == 0 && controller_catch_up(controller, US_PER_S, err) == FAULT_CANCELLED)
        return FAULT_CANCELLED;
    return status;
}
