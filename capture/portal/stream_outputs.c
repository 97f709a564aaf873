#include "capture/portal/stream_outputs.h"

/* Plasma 5 gives no position, and the size in pixels. */
static bool fits(const struct output *output, struct rect granted, bool has_position)
{
    struct rect logical = output->logical;
    if (rect_is_empty(logical) || has_position)
        return !rect_is_empty(logical) && rect_equal(granted, logical);
    return (granted.width == logical.width && granted.height == logical.height) ||
           (granted.width == output->mode_width && granted.height == output->mode_height);
}

void stream_outputs_find(const struct grant *grant, const struct outputs *outputs,
                         uint32_t ids[PANES_MAX])
{
    bool is_taken[PANES_MAX] = {0};
    for (int stream = 0; stream < PANES_MAX; stream++) {
        ids[stream] = 0;
        for (int slot = 0; stream < grant->pane_count && slot < PANES_MAX && !ids[stream]; slot++) {
            const struct output *output = &outputs->slots[slot];
            if (!is_taken[slot] && fits(output, grant->granted[stream], grant->has_positions)) {
                is_taken[slot] = true;
                ids[stream] = output->id;
            }
        }
    }
}

void stream_outputs_place(const uint32_t ids[PANES_MAX], const struct outputs *outputs,
                          struct pane panes[PANES_MAX])
{
    for (int stream = 0; stream < PANES_MAX; stream++) {
        for (int slot = 0; ids[stream] && slot < PANES_MAX; slot++) {
            if (outputs->slots[slot].id == ids[stream])
                panes[stream].logical = outputs->slots[slot].logical;
        }
    }
}
