#pragma once

#include "input/controller.h"

/* Presses a drag's button where the pointer is, follows its path and releases the button. After a
 * failure that may still be down. */
int drag_along(struct controller *controller, const struct action *action, struct error *err);
