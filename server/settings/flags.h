/* Reads the command line. */
#pragma once

#include "server/settings/invocation.h"
#include "server/settings/layer.h"

/* Fills in all of a zeroed invocation but its settings, whose flags go to the layer. */
int flags_parse(struct invocation *invocation, struct layer *layer, int argc, char **argv,
                struct error *err);
