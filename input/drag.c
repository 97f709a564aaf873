#include "input/drag.h"

#define MIN_STEPS 24
#define MIN_PATH_MS 400
#define MIN_STEP_MS 8
#define HOVER_STEPS 8 /* over the target */
#define HOVER_STEP_MS 25
#define LONG_WORK_US (200 * US_PER_MS) /* more than an animation takes for a frame */
#define WORK_TIMEOUT_S 30              /* in all */

/* A program starts a drag only after some motion, and hears what the target says to each motion
 * only later. It drops nothing unless both have happened by the release. Much of that is done by
 * threads and processes that cannot be asked, so a drag takes its time, and pauses while they work.
 */
struct drag {
    struct controller *controller;
    int64_t timeout_us;
    bool is_out_of_time;
};

/* How much a step waits for the programs' threads. */
enum patience {
    PATIENCE_NONE,
    PATIENCE_TURN,
    PATIENCE_ALL_WORK,
};

/* Only X11 tells of every window that the drag passes over. There the others are not waited for. */
static void select_pointed_program(struct controller *controller)
{
    struct seat *seat = controller->seat;
    if (controller->options->display->kind == DISPLAY_X11)
        thread_watch_select(&controller->threads, seat->ops->pointed_process(seat));
}

/* Once the time is used up, the drag goes on: to let go half-way would drop on something else. */
static int await_threads(struct drag *drag, int64_t work_us, struct error *err)
{
    select_pointed_program(drag->controller);
    int64_t until_us = clock_now_us() + drag->timeout_us;
    int status = controller_await_threads(drag->controller, work_us, until_us, err);
    drag->timeout_us = until_us - clock_now_us();
    drag->is_out_of_time |= status == FAULT_TIMEOUT;
    return status == FAULT_TIMEOUT ? 0 : status;
}

static int step(struct drag *drag, struct point to, int pause_ms, enum patience patience,
                struct error *err)
{
    struct controller *controller = drag->controller;
    int64_t until_us = clock_now_us() + pause_ms * US_PER_MS;
    int status = controller_move(controller, to, err);
    if (status == 0)
        status = controller_await_programs(controller, PROGRAM_TIMEOUT_US, err);
    /* Long work may pause for a moment, as for a garbage collection, and then go on. */
    if (controller->threads.longest_work_us >= LONG_WORK_US && patience == PATIENCE_TURN)
        patience = PATIENCE_ALL_WORK;
    if (status == 0 && patience != PATIENCE_NONE)
        status = await_threads(drag, patience == PATIENCE_ALL_WORK ? INT64_MAX : 0, err);
    return status < 0 ? status : controller_pause_until(controller, until_us, err);
}

static int follow_path(struct drag *drag, const struct action *action, struct error *err)
{
    int lines = (int)action->point_count - 1, steps = divide_up(MIN_STEPS, lines), status = 0;
    int count = lines * steps, step_ms = max_int(MIN_PATH_MS / count, MIN_STEP_MS);
    for (int i = 0; i < count && status == 0; i++) {
        struct point from = action->points[i / steps], to = action->points[i / steps + 1];
        double part = (double)(i % steps + 1) / steps;
        struct point at = {from.x + (to.x - from.x) * part, from.y + (to.y - from.y) * part};
        /* A long path waits no more often than a short one. */
        enum patience patience = i % (count / MIN_STEPS) ? PATIENCE_NONE : PATIENCE_TURN;
        status = step(drag, at, step_ms, i == count / 2 ? PATIENCE_ALL_WORK : patience, err);
    }
    for (int i = 0; i < HOVER_STEPS && status == 0; i++)
        status = step(drag, action->points[lines], HOVER_STEP_MS,
                      i % 2 ? PATIENCE_ALL_WORK : PATIENCE_TURN, err);
    return status;
}

int drag_along(struct controller *controller, const struct action *action, struct error *err)
{
    struct drag drag = {controller, WORK_TIMEOUT_S * US_PER_S};
    struct hold button = {.button = action->button};
    controller_watch_threads(controller);
    select_pointed_program(controller);
    int status = controller_press(controller, button, KEY_EXACT, err);
    if (status == 0)
        status = controller_await_programs(controller, PROGRAM_TIMEOUT_US, err);
    if (status == 0)
        status = follow_path(&drag, action, err);
    if (status == 0)
        status = controller_release(controller, button, err);
    if (status < 0)
        return status;
    controller->seat->ops->await_drop(controller->seat);
    /* The drop has been given, however long its program takes over it. */
    if (controller_await_programs(controller, US_PER_S, err) == FAULT_CANCELLED)
        return FAULT_CANCELLED;
    if (!drag.is_out_of_time)
        return 0;
    return error_set(err, FAULT_TIMEOUT,
                     "the drag was made, but a program was busy for %d s and may have missed it",
                     WORK_TIMEOUT_S);
}
