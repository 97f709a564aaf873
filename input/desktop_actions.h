/* The actions on windows, on the screen and on programs. Each returns once it has happened. */
#pragma once

#include "input/controller.h"

bool is_desktop_action(const struct action *action);

int execute_desktop_action(struct controller *controller, const struct action *action,
                           struct progress *progress, struct error *err);
