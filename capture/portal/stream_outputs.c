#include "capture/portal/stream_outputs.h"

void stream_outputs_find(const struct grant *grant, const struct outputs *outputs,
                         uint32_t ids[PANES_MAX])
{
    bool is_taken[PANES_MAX] = {0};
    for (int stream = 0; stream < PANES_MAX; stream++) {
        ids[stream] = 0;
        for (int slot = 0; stream < grant->pane_count && slot < PANES_MAX && !ids[stream]; slot++) {
            const struct output *output = &outputs->slots[slot];
            struct rect place = grant->granted[stream];
            if (!grant->has_positions)
                place =
                    (struct rect){output->logical.x, output->logical.y, place.width, place.height};
            if (!is_taken[slot] && !rect_is_empty(place) && rect_equal(place, output->logical)) {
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
