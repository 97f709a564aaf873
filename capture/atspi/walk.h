#pragma once

#include "capture/atspi/application.h"

/* Goes over the visible part of a program's tree, lists it in `shown`, and asks for each fact that
 * is missing or stale. The list is right if nothing had to be asked. */
void walk_application(struct application *application, const struct screen_report *screen);
