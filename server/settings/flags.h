/* Reads the command line. */
#pragma once

#include "server/settings/assignments.h"
#include "server/settings/invocation.h"

/* Fills in all of a zeroed invocation but its settings, whose flags go to the list. */
int flags_parse(struct invocation *invocation, struct assignments *list, int argc, char **argv,
                struct error *err);
