/* Runs a batch: turns its actions into a controller's presses and moves. */
#pragma once

#include "input/controller.h"

#define HOLD_DEFAULT_MS 10000

/* Runs the present part, and adds to `out`.
 *
 * What the batch leaves held is released `lease_ms` after the last batch with that same lease, or
 * for a lease of 0, HOLD_DEFAULT_MS after this one. A batch that fails leaves nothing held. */
int execute_batch(struct controller *controller, const struct batch *batch, int lease_ms,
                  struct progress *out, struct error *err);
