/* The lossy picture that one client has: chooses the quantizer for each frame of it, and refines
 * what stands still until it is close enough to the screen. */
#pragma once

#include "server/drafts/lossy_coder.h"
#include "server/drafts/rate_control.h"

/* Start it as {.options = options}. */
struct lossy_layer {
    struct draft_options options;
    struct lossy_coder *coder; /* NULL while nothing is covered */
    struct draft last;         /* its codec, area and data, which is owned */
    int64_t changed_us;        /* when it last got a change of the screen */
    double coarsest_jpeg;      /* at which the still tiles are close enough; 0 if not known */
};

/* It can be used again. */
void lossy_layer_release(struct lossy_layer *layer);

/* Codes the covered tiles that need repainting, if any do, and lends the result to `draft`. */
int lossy_layer_repaint(struct lossy_layer *layer, const struct pixels *screen,
                        struct video_map *map, struct rate_control *control, struct draft *draft,
                        struct error *err);

/* Likewise codes some tiles more finely, if that brings the picture close enough to the screen
 * much sooner than exact pixels would. No covered tile may need repainting. */
int lossy_layer_refine(struct lossy_layer *layer, const struct pixels *screen,
                       struct video_map *map, struct rate_control *control, struct draft *draft,
                       struct error *err);

/* What any repainting costs: JPEG has to send again all that stays covered. */
double lossy_layer_overhead_bytes(const struct lossy_layer *layer, const struct video_map *map);
