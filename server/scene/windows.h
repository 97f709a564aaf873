/* Finds the window that a view is of, when its id alone does not say. */
#pragma once

#include "server/scene/scene.h"

/* Whether windows_find takes a round trip. */
static inline bool windows_must_ask(const struct view_params *params)
{
    return params->title[0] || params->window_key[0];
}

/* SOURCE_ROOT if it is of none. FAULT_NO_WINDOW if no window has that title or key. */
int windows_find(struct scene *scene, const struct view_params *params, uint32_t *out,
                 struct error *err);
