/* A drafter's copy of the view, and what has changed in it from one step to the next. */
#pragma once

#include "codec/cpu/motion_search.h"
#include "server/drafts/drafter.h"
#include "server/drafts/video_map.h"

/* A zeroed struct can be released. */
struct observer {
    struct pixels screen, before; /* the view as last taken, and as of the last step */
    struct pixels padded[2];      /* the same two, to whole tiles and with a margin */
    struct tile_set taken;        /* where they may differ */
    struct motion_search search;
    unsigned steps;
};

int observer_open(struct observer *observer, int width, int height, struct error *err);
void observer_release(struct observer *observer);

/* Copies the `changed` tiles of a view of its size, or with `all` the rest too. */
int observer_take(struct observer *observer, struct view *view, const struct tile_set *changed,
                  bool all, struct error *err);

/* Notes in the map how each tile has changed. Returns the count of novel pixels. */
int observer_step(struct observer *observer, struct engine *cpu, const struct draft_step *step,
                  struct video_map *map);
