#include "server/scene/pointer.h"

#include "server/scene/views.h"

/* A pointer at rest is asked for less often: asking is most of what a still screen costs. */
#define RESTS_AFTER_US US_PER_S
#define RESTING_INTERVAL_US (50 * US_PER_MS)

static void ask(struct scene *scene)
{
    struct pointer_watch *watch = &scene->pointer;
    int64_t now_us = scene->scheduler->now_us;
    struct cursor before = scene->cursor;
    source_cursor(scene->source, &scene->cursor);
    if (scene->cursor.shape != before.shape || !rect_equal(scene->cursor.place, before.place))
        watch->moved_us = now_us;

    int64_t interval_us = scene->interval_us;
    int64_t next_grab_us = scene->paced_us + interval_us;
    if (now_us - watch->moved_us > RESTS_AFTER_US && interval_us < RESTING_INTERVAL_US)
        watch->due_us = now_us + RESTING_INTERVAL_US;
    else if (next_grab_us > now_us) /* so that screen and pointer change in one update */
        watch->due_us = next_grab_us;
    else
        watch->due_us = now_us + interval_us;
}

void pointer_follow(struct scene *scene, bool fresh)
{
    const struct source_status *source = source_status(scene->source);
    if (!source->live || !source->online) {
        scene->cursor = (struct cursor){0};
        return;
    }
    if (!fresh && !views_show_pointer(scene))
        return;
    bool rests = scene->scheduler->now_us - scene->pointer.moved_us > RESTS_AFTER_US;
    if (fresh || scene->scheduler->now_us >= scene->pointer.due_us ||
        (rests && source->tells_of_pointer))
        ask(scene);
    if (!source->tells_of_pointer ||
        scene->scheduler->now_us - scene->pointer.moved_us <= RESTS_AFTER_US)
        scheduler_wake_at(scene->scheduler, scene->pointer.due_us);
}
