/* A source, an engine and the pictures between them, kept up to date at the pace of --fps. The
 * server and the commands both go round it: sleep, begin a turn, capture, use views, schedule. */
#pragma once

#include "server/scene/state.h"

/* It is zeroed, but for what its owner sets. Close it after a failure too, and do not move it. */
int scene_open(struct scene *scene, struct source_options options, struct error *err);
/* No view may be in use. */
void scene_close(struct scene *scene);

/* Sleeps until the source, wake_fd or the scheduler calls for a turn. Returns false once
 * `stop_fd` is readable. */
bool scene_sleep(struct scene *scene, int stop_fd);

/* Grabs what is wanted or due, and asks where the pointer is. */
void scene_capture(struct scene *scene, bool fresh_pointer);

/* Asks for a turn when the next grab is due. Call it after the turn's last use of the source. */
void scene_schedule(struct scene *scene);

/* Takes `engine` in place of the broken one, on which nothing else may be left. All that the scene
 * had there is a cache, which the next turn makes again. */
void scene_replace_engine(struct scene *scene, struct engine *engine);
