/* A display, an engine and the pictures between them, kept up to date at the pace of --fps. The
 * server and the commands both loop: sleep, begin a turn, capture, use views, surfaces_schedule. */
#pragma once

#include "server/resources/notices.h"
#include "server/resources/scheduler.h"
#include "server/resources/stats.h"
#include "server/scene/display.h"
#include "server/scene/pointer_notice.h"
#include "server/settings/settings.h"

struct pointer_watch {
    int64_t due_us, moved_us;
    struct pointer_notice notice;
};

struct scene {
    /* Its owner sets these, and they outlive it. */
    const struct settings *settings;
    struct scheduler *scheduler;
    struct budget *budget;
    struct stats *stats;
    struct notices *notices; /* NULL for a command */
    struct display display;
    struct engine *engine;
    struct error fallback_reason; /* why that is not CUDA, or empty */
    struct error engine_fault;    /* what broke it */

    int64_t interval_us; /* between grabs, by --fps */
    int64_t paced_us;    /* when the last grab that counts against that was made */
    int64_t input_us;    /* when input was last under way */
    bool idle;           /* set it while nobody is watching, for one grab a second */

    struct shared_surface *root; /* those of windows follow it in its list */
    struct shared_view *views;
    struct cursor cursor;
    struct pointer_watch pointer;
};

/* Call it after a failure. If the engine broke, the work is not at fault: leave it for the next
 * turn, which will have another engine. */
static inline bool scene_blames_engine(struct scene *scene, const struct error *err)
{
    if (scene->engine->broken && !scene->engine_fault.text[0])
        scene->engine_fault = *err;
    return scene->engine->broken;
}

/* It is zeroed, but for what its owner sets. Close it after a failure too, and do not move it. */
int scene_open(struct scene *scene, struct source_options options, struct error *err);
/* No view may be in use. */
void scene_close(struct scene *scene);

/* Sleeps until the source, wake_fd or the scheduler calls for a turn. Returns false once
 * `stop_fd` is readable. */
bool scene_sleep(struct scene *scene, int stop_fd);

/* Grabs what is wanted or due, and asks where the pointer is. */
void scene_capture(struct scene *scene, bool fresh_pointer);

/* Takes `engine` in place of the broken one, on which nothing else may be left. All that the scene
 * had there is a cache, which the next turn makes again. */
void scene_replace_engine(struct scene *scene, struct engine *engine);
