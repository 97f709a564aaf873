/* Whoever took a snapshot tends to press a key and take another. So a small change is coded into
 * the latest view's PNG as it happens, and the next request finds it ready. */
#pragma once

#include "server/scene/state.h"

struct shared_view;

/* Each request for a PNG allows about as much of this work as one whole picture takes. */
void png_prefetch_grant(struct shared_view *view);

void png_prefetch_run(struct scene *scene);
