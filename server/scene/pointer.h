/* X tells nobody when the pointer moves, so the loop asks, while any view in use shows it. */
#pragma once

#include "server/scene/state.h"

/* Updates scene->cursor if that is due, or if it is wanted fresh. */
void pointer_follow(struct scene *scene, bool fresh);
