#include "server/scene/scene.h"

#include <poll.h>
#include <sys/eventfd.h>

#include "server/scene/views.h"

/* A pointer at rest is asked for less often: asking is most of what a still screen costs. */
#define RESTS_AFTER_US US_PER_S
#define RESTING_INTERVAL_US (50 * US_PER_MS)

static void query_pointer(struct scene *scene)
{
    struct pointer_watch *watch = &scene->pointer;
    int64_t now_us = scene->scheduler->now_us;
    struct cursor before = scene->cursor;
    source_cursor(scene->display.source, &scene->cursor);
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

static bool is_controlled(const struct scene *scene)
{
    return scene->notices && scene->notices->listener_count > 0;
}

/* X tells nobody when the pointer moves, so we ask, while a view in use or a browser draws it. */
static void follow_pointer(struct scene *scene, bool fresh)
{
    const struct source_status *source = source_status(scene->display.source);
    if (!source->live || !source->online) {
        scene->cursor = (struct cursor){0};
        return;
    }
    if (!fresh && !views_show_pointer(scene) && !is_controlled(scene))
        return;
    bool rests = scene->scheduler->now_us - scene->pointer.moved_us > RESTS_AFTER_US;
    if (fresh || scene->scheduler->now_us >= scene->pointer.due_us ||
        (rests && source->tells_of_pointer))
        query_pointer(scene);
    if (!source->tells_of_pointer ||
        scene->scheduler->now_us - scene->pointer.moved_us <= RESTS_AFTER_US)
        scheduler_wake_at(scene->scheduler, scene->pointer.due_us);
}

static bool take_band(void *context, const struct pixels *frame, const struct tile_set *band)
{
    const struct scene *scene = context;
    return surface_take_ahead(&scene->root->surface, frame, band);
}

int scene_open(struct scene *scene, struct source_options options, struct error *err)
{
    const struct settings *settings = scene->settings;
    int status = engine_open(&scene->engine, settings->engine, settings->gpu, settings->threads,
                             &scene->fallback_reason, err);
    if (status < 0)
        return status;
    options.accelerator.engine = &scene->engine;
    options.band_consumer = (struct band_consumer){take_band, scene};
    status =
        display_open(&scene->display, &options, scene->notices, scene->scheduler->wake_fd, err);
    if (status < 0)
        return status;
    if (options.paced || source_status(scene->display.source)->live)
        scene->interval_us = interval_us_of(settings->view.fps);
    return surfaces_hold(scene, SOURCE_ROOT) ? 0 : error_no_memory(err);
}

void scene_close(struct scene *scene)
{
    views_free(scene);
    if (scene->root)
        surfaces_release(scene, scene->root);
    display_close(&scene->display);
    engine_close(scene->engine);
}

bool scene_sleep(struct scene *scene, int stop_fd)
{
    const struct scheduler *scheduler = scene->scheduler;
    struct source_wakeup wakeup = source_wakeup(scene->display.source);
    struct pollfd fds[] = {
        {.fd = stop_fd, .events = POLLIN},
        {.fd = scheduler->wake_fd, .events = POLLIN},
        {.fd = wakeup.fd, .events = POLLIN},
    };
    int64_t due_us = wakeup.due_us < scheduler->due_us ? wakeup.due_us : scheduler->due_us;
    int64_t now_us = clock_now_us(), sleep_us = due_us > now_us ? due_us - now_us : 0;
    struct timespec timeout = {sleep_us / US_PER_S, sleep_us % US_PER_S * 1000};
    ppoll(fds, COUNT_OF(fds), due_us == INT64_MAX ? NULL : &timeout, NULL);
    if (fds[0].revents)
        return false;
    if (fds[1].revents)
        eventfd_read(scheduler->wake_fd, &(eventfd_t){0});
    if (fds[2].revents || clock_now_us() >= wakeup.due_us)
        source_poll(scene->display.source);
    return true;
}

void scene_capture(struct scene *scene, bool fresh_pointer)
{
    surfaces_capture(scene);
    follow_pointer(scene, fresh_pointer);
    if (is_controlled(scene))
        pointer_notice_update(&scene->pointer.notice, &scene->cursor, scene->notices,
                              scene->scheduler);
}

void scene_replace_engine(struct scene *scene, struct engine *engine)
{
    views_drop_engine(scene);
    surfaces_drop_engine(scene);
    engine_close(scene->engine);
    scene->engine = engine;
    scheduler_wake_now(scene->scheduler);
}
