/* Finds the compositor's output behind each stream of a grant. The portal gives a stream's place
 * only once, or before Plasma 6.6 not at all, and KWin keeps the stream when that changes. */
#pragma once

#include "capture/portal/remote.h"
#include "capture/wayland/outputs.h"

/* `ids` gets the id of each stream's output, or 0. */
void stream_outputs_find(const struct grant *grant, const struct outputs *outputs,
                         uint32_t ids[PANES_MAX]);

/* Gives the panes of those streams the logical places that their outputs have now. */
void stream_outputs_place(const uint32_t ids[PANES_MAX], const struct outputs *outputs,
                          struct pane panes[PANES_MAX]);
