/* What the parts of a scene share. One thread alone touches it. */
#pragma once

#include "server/resources/scheduler.h"
#include "server/resources/stats.h"
#include "server/settings/settings.h"

struct pointer_watch {
    int64_t due_us, moved_us;
};

struct scene {
    /* Its owner sets these, and they outlive it. */
    const struct settings *settings;
    struct scheduler *scheduler;
    struct budget *budget;
    struct stats *stats;
    struct activity *activity; /* of the display's programs, for waits; or NULL */

    struct source *source;
    struct engine *engine;
    struct error fallback_reason; /* why that is not CUDA, or empty */
    struct error engine_fault;    /* what broke it */

    int64_t interval_us; /* between grabs, by --fps */
    int64_t paced_us;    /* when the last grab that counts against that was made */
    bool idle;           /* set it while nobody is watching, for one grab a second */

    struct shared_surface *root, *windows;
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
