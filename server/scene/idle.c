#include "server/scene/idle.h"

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
    struct activity_query query = {idle->began_us, idle->is_out_of_patience};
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

void idle_follow(struct scene *scene, struct idle_wait *idle, int timeout_ms)
{
    /* The grab that ends the wait makes work for the display's server. */
    if (idle->is_grabbing)
        return;
    idle->state = PROGRAMS_UNKNOWN;
    /* With no action to count from, only time tells a program that never rests. */
    idle->is_out_of_patience =
        !idle->follows_actions &&
        scene->scheduler->now_us >= idle->began_us + timeout_ms * US_PER_MS / 2;
    if (sample(scene, idle->began_us))
        take_report(scene, idle);
}

void idle_confirm(struct scene *scene, struct idle_wait *idle, int64_t pixels_us)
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
