/* A drag that the programs at both of its ends can follow. */
#pragma once

#include "input/controller.h"

/* Presses the action's button where the pointer is, follows its path and releases the button.
 * FAULT_TIMEOUT if a program may have missed it. */
int drag_along(struct controller *controller, const struct action *action, struct error *err);
